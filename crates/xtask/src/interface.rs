//! Writes the shell's constants and the manual's tables from the driver's description of the card.

use std::fmt::Write;

use anyhow::ensure;
use flexmesh_device::interface::{
    CardPolicy, Completion, CoreCipher, Descriptor, Field, Item, Status, limit, register,
};
use heck::ToShoutySnakeCase;
use xshell::Shell;

const NOTICE: &str =
    "@generated from crates/device/src/interface by `cargo xtask interface`. Do not edit.";
const RECORDS: [(&str, &[Field]); 2] =
    [("Descriptor", Descriptor::FIELDS), ("Completion", Completion::FIELDS)];

fn files() -> [(&'static str, String); 2] {
    [("hls/shell/flexmesh_interface.sv", package()), ("docs/card-interface.md", manual())]
}

pub fn write(shell: &Shell) -> anyhow::Result<()> {
    files().into_iter().try_for_each(|(path, text)| Ok(shell.write_file(path, text)?))
}

pub fn check(shell: &Shell) -> anyhow::Result<()> {
    for (path, text) in files() {
        ensure!(shell.read_file(path)? == text, "{path} is stale: run `cargo xtask interface`");
    }
    Ok(())
}

fn package() -> String {
    let mut text = format!(
        "// {NOTICE}\npackage flexmesh_interface;\n  /* verilator lint_off UNUSEDPARAM */\n"
    );
    let groups = [
        ("LIMIT", limit::ITEMS),
        ("REGISTER", register::ITEMS),
        ("STATUS", Status::ITEMS),
        ("CIPHER", CoreCipher::ITEMS),
    ];
    for (group, items) in groups {
        for Item { name, value, .. } in items {
            let name = name.to_shouty_snake_case();
            _ = writeln!(text, "  localparam logic [31:0] {group}_{name} = 32'h{value:x};");
        }
    }
    text += "  /* verilator lint_on UNUSEDPARAM */\n";
    for (record, fields) in RECORDS {
        text += "\n  typedef struct packed {\n";
        for Field { name, len, .. } in fields.iter().rev() {
            _ = writeln!(text, "    logic [{}:0] {name};", 8 * len - 1);
        }
        _ = writeln!(text, "  }} {}_t;", record.to_lowercase());
    }
    text + "endpackage\n"
}

fn manual() -> String {
    let mut text = format!(
        "<!-- {NOTICE} -->\n# The card's interface\n\n\
         What a driver has to know. [The card](card.md) says how the parts work together. Registers\n\
         are 32 bits wide, a reset zeroes them, and those that are written cannot be read. Fields are\n\
         little-endian.\n"
    );
    let mut table = |title: &str, heads: &str, rows: Vec<[String; 3]>| {
        _ = writeln!(text, "\n## {title}\n\n| {heads} | Meaning |\n| --- | --- | --- |");
        rows.iter().for_each(|row| _ = writeln!(text, "| {} |", row.join(" | ")));
    };
    let items = |items: &[Item], number: fn(u32) -> String| {
        let row = |item: &Item| {
            [
                format!("`{}`", item.name.to_shouty_snake_case()),
                number(item.value),
                item.doc.trim().into(),
            ]
        };
        items.iter().map(row).collect()
    };
    let decimal = |value: u32| value.to_string();
    table("Registers", "Name | Offset", items(register::ITEMS, |offset| format!("{offset:#05x}")));
    for (record, fields) in RECORDS {
        let row = |Field { name, offset, len, doc }: &Field| {
            [format!("`{name}`"), format!("{offset} to {}", offset + len - 1), doc.trim().into()]
        };
        table(record, "Field | Bytes", fields.iter().map(row).collect());
    }
    table("Statuses", "Name | Code", items(Status::ITEMS, decimal));
    table("Ciphers", "Name | Code", items(CoreCipher::ITEMS, decimal));
    table("Policies", "Name | Code", items(CardPolicy::ITEMS, decimal));
    table("Constants", "Name | Value", items(limit::ITEMS, decimal));
    text
}

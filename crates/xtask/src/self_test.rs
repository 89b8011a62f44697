//! The design in a bitstream: a core, a script of its known answers, and the wrapper that runs it.

use std::{collections::BTreeMap, path::Path};

use anyhow::ensure;
use flexmesh_cipher::Cipher;
use xshell::{Shell, cmd};

use crate::{
    manifest::{self, Source},
    script::Script,
    tools,
};

const FOLDER: &str = "hls/self_test";
const PASS_LEDS: &str = "0f";
const FAIL_LEDS: &str = "f0";

pub struct SelfTest {
    pub source: Source,
    script: Script,
    /// All that the design is made of, by name.
    pub files: BTreeMap<&'static str, String>,
}

/// The self-tests of the cores that have one.
pub fn all(shell: &Shell) -> anyhow::Result<Vec<SelfTest>> {
    let mut tests = Vec::new();
    for source in manifest::sources(shell)? {
        let script = match source.listing.cipher.as_str() {
            "rocca-s" => Script::of(&[Cipher::RoccaS]),
            "aes-gcm" => Script::of(&[Cipher::Aes128Gcm, Cipher::Aes256Gcm]),
            _ => continue,
        };
        let mut files = BTreeMap::from(script.files());
        files.insert("core.v", with_sbox_as_memory(&shell.read_file(&source.verilog)?));
        for name in ["self_test.sv", "ulx3s.lpf"] {
            files.insert(name, shell.read_file(Path::new(FOLDER).join(name))?);
        }
        tests.push(SelfTest { source, script, files });
    }
    Ok(tests)
}

/// Lints and simulates each self-test: it must pass, and fail once its script is wrong.
pub fn check(shell: &Shell, verilator: &Path) -> anyhow::Result<()> {
    all(shell)?.iter().try_for_each(|test| test.simulate(shell, verilator))
}

impl SelfTest {
    pub fn top(&self) -> &str {
        &self.source.listing.top
    }

    /// Writes the files to the current folder. Those that are unchanged keep their times, so that
    /// Verilator does not build again.
    pub fn write_files(&self, shell: &Shell) -> anyhow::Result<()> {
        for (name, text) in &self.files {
            if shell.read_file(name).ok().as_ref() != Some(text) {
                shell.write_file(name, text)?;
            }
        }
        Ok(())
    }

    pub fn simulate(&self, shell: &Shell, verilator: &Path) -> anyhow::Result<()> {
        let (top, board) = (self.top(), shell.current_dir().join(FOLDER).join("board.cpp"));
        let folder = shell.create_dir(tools::target(shell).join("self-test").join(top))?;
        let _in_folder = shell.push_dir(folder);
        self.write_files(shell)?;
        let options = ["-Wall", "-Wno-DECLFILENAME", "--cc", "--exe", "--build", "-j", "0"];
        // The runs are short, so optimising would cost more than it saves.
        let make = "CXX=c++ LINK=c++ AR=ar OPT_FAST=-O0 OPT_GLOBAL=-O0";
        cmd!(
            shell,
            "{verilator} {options...} -MAKEFLAGS {make} -DCORE={top} self_test.sv core.v {board}"
        )
        .ignore_stdout()
        .run()?;

        let trials: [(_, fn(&mut Script), _); 4] = [
            ("right responses", |_| {}, PASS_LEDS),
            ("a wrong response", |script| script.responses[0].bytes[0] ^= 1, FAIL_LEDS),
            ("a missing response", |script| _ = script.commands.pop(), FAIL_LEDS),
            ("a response too many", |script| _ = script.responses.pop(), FAIL_LEDS),
        ];
        for (case, alter, expected) in trials {
            let mut script = self.script.clone();
            alter(&mut script);
            script.files().iter().try_for_each(|(name, text)| shell.write_file(name, text))?;
            let program = shell.current_dir().join("obj_dir/Vself_test");
            let leds = cmd!(shell, "{program}").read()?;
            ensure!(leds == expected, "after {case}, {top} shows {leds} and not {expected}");
        }
        Ok(())
    }
}

/// XLS writes a table as an array of wires, which takes three times the area on an ECP5.
fn with_sbox_as_memory(verilog: &str) -> String {
    verilog
        .replace("wire [7:0] SBOX[", "(* rom_style = \"logic\" *) reg [7:0] SBOX[")
        .replace("assign SBOX[", "initial SBOX[")
}

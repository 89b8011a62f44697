//! The design in a bitstream: a core, a script of its known answers, and the wrapper that runs it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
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

type Fault = fn(&mut Script);

const FAULTS: [(&str, Fault); 3] = [
    ("a wrong response", |script| script.responses[0].bytes[0] ^= 1),
    ("a missing response", |script| _ = script.commands.pop()),
    ("a response too many", |script| _ = script.responses.pop()),
];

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

/// Each self-test must pass, and the wrapper that they share must fail a wrong script.
pub fn check(shell: &Shell, verilator: &Path) -> anyhow::Result<()> {
    let tests = all(shell)?;
    tests.iter().try_for_each(|test| test.simulate(shell, verilator))?;
    let test = tests.first().context("no core has a self-test")?;
    for (fault, spoil) in FAULTS {
        let mut script = test.script.clone();
        spoil(&mut script);
        let leds = test.leds_after(shell, &script)?;
        ensure!(leds == FAIL_LEDS, "after {fault}, the self-test's LEDs show {leds}");
    }
    Ok(())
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

    /// Lints and builds the simulation, and fails unless it passes.
    pub fn simulate(&self, shell: &Shell, verilator: &Path) -> anyhow::Result<()> {
        let (top, board) = (self.top(), shell.current_dir().join(FOLDER).join("board.cpp"));
        let in_folder = shell.push_dir(shell.create_dir(self.folder(shell))?);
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
        drop(in_folder);
        let leds = self.leds_after(shell, &self.script)?;
        ensure!(leds == PASS_LEDS, "the self-test of {top} fails: its LEDs show {leds}");
        Ok(())
    }

    /// Runs the simulation that was built, with any script.
    fn leds_after(&self, shell: &Shell, script: &Script) -> anyhow::Result<String> {
        let program = self.folder(shell).join("obj_dir/Vself_test");
        let _in_folder = shell.push_dir(self.folder(shell));
        script.files().iter().try_for_each(|(name, text)| shell.write_file(name, text))?;
        Ok(cmd!(shell, "{program}").read()?)
    }

    fn folder(&self, shell: &Shell) -> PathBuf {
        tools::target(shell).join("self-test").join(self.top())
    }
}

/// XLS writes a table as an array of wires, which takes three times the area on an ECP5.
fn with_sbox_as_memory(verilog: &str) -> String {
    verilog
        .replace("wire [7:0] SBOX[", "(* rom_style = \"logic\" *) reg [7:0] SBOX[")
        .replace("assign SBOX[", "initial SBOX[")
}

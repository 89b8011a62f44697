use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../datasets/synthetic-iot.csv");

/// A working folder of its own for one test.
pub struct Folder(TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Puts a copy of `source` here as `name`.
    pub fn with_copy(self, name: &str, source: impl AsRef<Path>) -> Self {
        self.with(name, fs::read(source).unwrap())
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// Runs `flexmesh` with the words of `line`; a last `< FILE` becomes its standard input.
    pub fn run(&self, line: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flexmesh"));
        let (words, input) = line.split_once(" < ").unwrap_or((line, ""));
        if !input.is_empty() {
            command.stdin(fs::File::open(self.path(input)).unwrap());
        }
        let output =
            command.args(words.split_whitespace()).current_dir(self.0.path()).output().unwrap();
        Run {
            status: output.status.code().expect("no signal ends it"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The JSON of a command that must succeed.
    pub fn json(&self, line: &str) -> Value {
        let (command, rest) = line.split_once(' ').unwrap();
        let run = self.run(&format!("{command} --json {rest}"));
        assert_eq!(run.status, 0, "{line}: {}", run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }
}

/// The number at a dotted path, such as `latency_ns.p50`.
pub fn number(json: &Value, path: &str) -> f64 {
    let found = json.pointer(&format!("/{}", path.replace('.', "/"))).and_then(Value::as_f64);
    found.unwrap_or_else(|| panic!("no number at {path} in {json}"))
}

/// The folder of real traces, or `None` after a line that says why the test is skipped.
pub fn real_traces() -> Option<PathBuf> {
    let folder = env::var_os("FLEXMESH_TEST_DATA").map(|data| Path::new(&data).join("traces"));
    if folder.is_none() {
        skip("FLEXMESH_TEST_DATA is unset");
    }
    folder
}

/// Says why the running test is skipped.
pub fn skip(reason: &str) {
    let thread = std::thread::current();
    // The harness hides what `eprintln!` writes.
    let _ = writeln!(io::stderr(), "skipped {}: {reason}", thread.name().unwrap_or("a test"));
}

/// Five rows in TRACTOR's form, the last out of order.
pub const PHONE: &str = "App name,No.,Time,Source,Destination,Protocol,Length
Maps,1,1,a,b,TCP,100
Café,2,1.0005,b,a,TCP,1500
MAPS,3,1.002,a,b,tcp,100
Maps,4,3,b,a,DNS,8300
Café,5,0.5,b,a,TCP,600
";

/// A raw-IP pcap of 100-byte UDP packets, one each second, from these hosts. Records take 44 bytes.
pub fn capture(hosts: &[u8]) -> Vec<u8> {
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let mut file = words(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, 28, 101]);
    for (second, &host) in (1_700_000_000..).zip(hosts) {
        file.extend(words(&[second, 0, 28, 100]));
        file.extend([0x45, 0, 0, 100, 0, 0, 0, 0, 64, 17, 0, 0, 10, 0, 0, host, 10, 0, 0, 99]);
        file.extend([0, 7, 0, 53, 0, 80, 0, 0]);
    }
    file
}

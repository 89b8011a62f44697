//! `flexmesh verify`

use std::{
    fmt,
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use flexmesh::{Cipher, Error, Order, Request, Runtime, SetupError};
use flexmesh_cipher::{KnownAnswer, KnownAnswers};
use serde::Serialize;

use crate::{
    cpu_args::{self, RealBackend},
    print::{Format, fields},
    usage::wrong_usage,
};

const MAX_FILE: u64 = 256 << 20;
/// Enough vectors at once to fill the SIMD lanes of several cores.
const VECTORS_PER_BURST: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// Known answers as JSON [default: published ones that are built in]
    file: Option<PathBuf>,
    /// What runs the requests
    #[arg(long, default_value = "cpu", ignore_case = true)]
    backend: RealBackend,
    /// The cipher [default: rocca-s]
    #[arg(long)]
    cipher: Option<String>,
    /// The cores, such as cpu,cpu
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    cores: Vec<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    backend: RealBackend,
    cipher: String,
    source: String,
    passed: usize,
    failed: usize,
    failures: Vec<Failure>,
}

#[derive(Serialize)]
struct Failure {
    name: String,
    cause: String,
}

/// A request, what it must give, and the words for anything else.
type Check = (Request, Result<Vec<u8>, Error>, &'static str);

pub fn run(args: &Args) -> anyhow::Result<()> {
    let cipher = cpu_args::cipher(args.cipher.as_deref())?;
    let runtime = cpu_args::builder(&cpu_args::cores(&args.cores)?).build().map_err(wrong_usage)?;
    let KnownAnswers { source, vectors } = match &args.file {
        Some(file) => read(file).with_context(|| file.display().to_string())?,
        None => cipher.known_answers(),
    };
    let failures: Vec<_> = vectors
        .chunks(VECTORS_PER_BURST)
        .flat_map(|vectors| failures(&runtime, cipher, vectors))
        .collect();
    let (total, failed) = (vectors.len(), failures.len());
    let (backend, cipher) = (args.backend, cipher.to_string());
    let printed = args.format.print(&Report {
        backend,
        cipher,
        source,
        passed: total - failed,
        failed,
        failures,
    });
    ensure!(failed == 0, "{failed} of {total} known answers failed");
    printed
}

fn read(path: &Path) -> anyhow::Result<KnownAnswers> {
    let mut file = BufReader::new(File::open(path)?).take(MAX_FILE);
    let text = io::read_to_string(&mut file)?;
    ensure!(file.limit() > 0, "the file is over the limit of {} MiB", MAX_FILE >> 20);
    let answers: KnownAnswers = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    ensure!(!answers.vectors.is_empty(), "there are no vectors, so nothing would be checked");
    Ok(answers)
}

fn failures(runtime: &Runtime, cipher: Cipher, vectors: &[KnownAnswer]) -> Vec<Failure> {
    let mut causes = vec![None; vectors.len()];
    let (mut burst, mut expected) = (Vec::new(), Vec::new());
    for (index, vector) in vectors.iter().enumerate() {
        match checks(runtime, cipher, vector) {
            Err(error) => causes[index] = Some(error.to_string()),
            Ok(checks) => {
                for (request, result, complaint) in checks {
                    burst.push(request.with_token(expected.len() as u64));
                    expected.push((index, result, complaint));
                }
            }
        }
    }
    let mut done = Vec::new();
    runtime.queue(burst.len(), Order::Any).serve_blocking(&mut burst, &mut done);
    done.sort_by_key(|completion| completion.token);
    for (completion, (index, wanted, complaint)) in done.into_iter().zip(expected) {
        let result = completion.result.map(|buffer| buffer.to_vec());
        if result != wanted {
            let detail = result.err().map_or(String::new(), |error| format!(": {error}"));
            causes[index].get_or_insert(format!("{complaint}{detail}"));
        }
    }
    let failure = |(vector, cause): (&KnownAnswer, Option<String>)| {
        Some(Failure { name: vector.name.clone(), cause: cause? })
    };
    vectors.iter().zip(causes).filter_map(failure).collect()
}

fn checks(
    runtime: &Runtime,
    cipher: Cipher,
    vector: &KnownAnswer,
) -> Result<[Check; 3], SetupError> {
    let KnownAnswer { key, nonce, ad, plaintext, ciphertext, tag, .. } = vector;
    let key = runtime.explicit_key(cipher, key)?;
    let sealed = [&ciphertext[..], tag].concat();
    let mut forged = sealed.clone();
    forged.last_mut().into_iter().for_each(|byte| *byte ^= 1);
    let open = |sealed| key.open_with_explicit_nonce(nonce, runtime.buffer(sealed), ad);
    let seal = key.seal_with_explicit_nonce(nonce, runtime.buffer(plaintext), ad);
    Ok([
        (seal, Ok(sealed.clone()), "sealing does not give the ciphertext and tag"),
        (open(&sealed), Ok(plaintext.clone()), "opening does not give the plaintext"),
        (open(&forged), Err(Error::NotAuthentic), "a wrong tag is not refused"),
    ])
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failures = self
            .failures
            .iter()
            .map(|Failure { name, cause }| ("FAILED", format!("{name}: {cause}")));
        let lines = [
            ("Back end", "cpu".into()),
            ("Cipher", self.cipher.clone()),
            ("Vectors", self.source.clone()),
        ]
        .into_iter()
        .chain(failures)
        .chain([("Result", format!("{} passed, {} failed", self.passed, self.failed))]);
        f.write_str(&fields(lines.map(|(name, value)| (name, Some(value)))))
    }
}

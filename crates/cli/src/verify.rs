//! `flexmesh verify`

use std::{
    fmt,
    fs::File,
    io::{self, BufReader, Read},
    iter,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use flexmesh::{Cipher, Core, Error, Picos, Policy, Request, Runtime};
use flexmesh_cipher::{KnownAnswer, KnownAnswers};
use serde::Serialize;

use crate::{
    any_key::AnyKey,
    backend_args::{CardArgs, RealBackend},
    print::{Format, fields},
    session::Session,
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
    /// The cores to check, such as L or cpu,cpu [default: on rtl one of each size; on vfio all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    cores: Vec<String>,
    #[command(flatten)]
    card: CardArgs,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    backend: RealBackend,
    cipher: String,
    cores: Vec<String>,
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
    let mut target = args.card.target(args.backend, args.cipher.as_deref(), &args.cores)?;
    if target.backend == RealBackend::Rtl && target.cores.is_empty() {
        target = target.with_cores(target.every_size());
    }
    let cipher = target.cipher;
    let KnownAnswers { source, vectors } = match &args.file {
        Some(file) => read(file, cipher).with_context(|| file.display().to_string())?,
        None => cipher.known_answers(),
    };
    let mut session =
        target.start_with(Runtime::builder().inline_limit(Picos(0)).policy(Policy::RoundRobin))?;
    let cores = session.cores().iter().map(Core::to_string).collect();
    let mut failures = Vec::new();
    for vectors in vectors.chunks(VECTORS_PER_BURST) {
        failures.extend(failures_of(&mut session, cipher, vectors));
        session.check_card()?;
    }
    session.close();
    let (total, failed) = (vectors.len(), failures.len());
    let (backend, cipher) = (args.backend, cipher.to_string());
    let printed = args.format.print(&Report {
        backend,
        cipher,
        cores,
        source,
        passed: total - failed,
        failed,
        failures,
    });
    ensure!(failed == 0, "{failed} of {total} known answers failed");
    printed
}

fn read(path: &Path, cipher: Cipher) -> anyhow::Result<KnownAnswers> {
    let mut file = BufReader::new(File::open(path)?).take(MAX_FILE);
    let text = io::read_to_string(&mut file)?;
    ensure!(file.limit() > 0, "the file is over the limit of {} MiB", MAX_FILE >> 20);
    let answers = KnownAnswers::from_json(text.trim_start_matches('\u{feff}'), cipher)?;
    ensure!(
        !answers.vectors.is_empty(),
        "there are no vectors for {cipher}, so nothing would be checked"
    );
    Ok(answers)
}

/// The policy is round-robin, so a copy of each check for each core reaches them all.
fn failures_of(session: &mut Session, cipher: Cipher, vectors: &[KnownAnswer]) -> Vec<Failure> {
    let cores = session.cores();
    let mut causes = vec![None; vectors.len()];
    let (mut burst, mut expected) = (Vec::new(), Vec::new());
    for (index, vector) in vectors.iter().enumerate() {
        match checks(&session.runtime, cipher, vector, cores.len()) {
            Err(error) => causes[index] = Some(error.to_string()),
            Ok(checks) => {
                for (request, result, complaint) in checks {
                    burst.push(request.with_token(expected.len() as u64));
                    expected.push((index, result, complaint));
                }
            }
        }
    }
    for (completion, (index, wanted, complaint)) in session.serve(burst).into_iter().zip(expected) {
        let result = completion.result.map(|buffer| buffer.to_vec());
        let core = completion.service.core.map(|core| cores[usize::from(core)]);
        if result != wanted {
            let detail = result.err().map_or(String::new(), |error| format!(": {error}"));
            let place = core
                .and_then(|core| core.kind.on_card())
                .map_or(String::new(), |size| format!(" on {size}"));
            causes[index].get_or_insert(format!("{complaint}{place}{detail}"));
        } else if core.is_none() {
            causes[index].get_or_insert("it is too long for the card".into());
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
    copies: usize,
) -> anyhow::Result<Vec<Check>> {
    let KnownAnswer { key, nonce, ad, plaintext, ciphertext, tag, .. } = vector;
    let key = AnyKey::new(runtime, cipher, key)?;
    let sealed = [&ciphertext[..], tag].concat();
    let mut forged = sealed.clone();
    forged.last_mut().into_iter().for_each(|byte| *byte ^= 1);
    let open = |sealed| key.open(nonce, runtime.buffer(sealed), ad);
    let seal = || key.seal(nonce, runtime.buffer(plaintext), ad);
    let checks: [&dyn Fn() -> anyhow::Result<Check>; 3] = [
        &|| Ok((seal()?, Ok(sealed.clone()), "sealing does not give the ciphertext and tag")),
        &|| Ok((open(&sealed)?, Ok(plaintext.clone()), "opening does not give the plaintext")),
        &|| Ok((open(&forged)?, Err(Error::NotAuthentic), "a wrong tag is not refused")),
    ];
    // NEA, CBC and ECB have no tag to forge, and NIA0 checks none.
    let checks = if cipher.tag_len() == 0 || cipher.is_null() { &checks[..2] } else { &checks };
    checks.iter().flat_map(|check| iter::repeat_with(check).take(copies)).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failures = self
            .failures
            .iter()
            .map(|Failure { name, cause }| ("FAILED", format!("{name}: {cause}")));
        let lines = [
            ("Back end", self.backend.to_string()),
            ("Cores", self.cores.join(",")),
            ("Cipher", self.cipher.clone()),
            ("Vectors", self.source.clone()),
        ]
        .into_iter()
        .chain(failures)
        .chain([("Result", format!("{} passed, {} failed", self.passed, self.failed))]);
        f.write_str(&fields(lines.map(|(name, value)| (name, Some(value)))))
    }
}

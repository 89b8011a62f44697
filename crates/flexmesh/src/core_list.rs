//! Lists of cores, and which cipher each of them serves.

use std::{fmt, str::FromStr};

use flexmesh_device::CoreIdentity;
use flexmesh_scheduler::by_class;
use itertools::Itertools;
use strum::VariantNames;

use crate::{Cipher, CoreKind, SetupError, core_cipher};

/// An entry in a list of cores. It reads and prints as `L` or `nea2:L`.
///
/// Beside a card, every core serves one cipher. An entry that names none stands for one core for
/// each of the [card's ciphers](crate::Builder::card_ciphers) that no other entry names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Core {
    /// Its kind.
    pub kind: CoreKind,
    /// Its cipher. It also serves any other that its hardware runs and that has no core of its own.
    pub cipher: Option<Cipher>,
}

impl CoreKind {
    /// A core of this kind for `cipher`.
    pub fn of(self, cipher: Cipher) -> Core {
        Core { kind: self, cipher: Some(cipher) }
    }
}

impl From<CoreKind> for Core {
    fn from(kind: CoreKind) -> Self {
        Self { kind, cipher: None }
    }
}

impl fmt::Display for Core {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cipher.iter().try_for_each(|cipher| write!(f, "{cipher}:"))?;
        self.kind.fmt(f)
    }
}

impl FromStr for Core {
    type Err = SetupError;

    fn from_str(name: &str) -> Result<Self, SetupError> {
        let (cipher, kind) = name.split_once(':').map_or((None, name), |(a, b)| (Some(a), b));
        let cipher = cipher.map(|name| parse("cipher", name)).transpose()?;
        Ok(Self { kind: parse("core", kind)?, cipher })
    }
}

impl Core {
    /// The hardware that an emulated card needs for `ciphers` and these cores. If they name none of
    /// a card, it is the two largest sizes of each cipher.
    pub fn emulated(ciphers: &[Cipher], cores: &[Self]) -> Result<Vec<CoreIdentity>, SetupError> {
        let ciphers = ciphers_of(ciphers, cores, || vec![Cipher::default()]);
        let listed: Vec<_> = (place(&ciphers, cores)?.into_iter())
            .filter_map(|(class, kind)| identity(ciphers[class], kind).transpose())
            .try_collect()?;
        let largest = ciphers.iter().filter_map(|&cipher| core_cipher(cipher)).flat_map(|cipher| {
            cipher.sizes().iter().tail(2).map(move |&size| CoreIdentity { cipher, size })
        });
        let held = if listed.is_empty() { largest.collect() } else { listed };
        if held.is_empty() { Err(SetupError::NoCoreCipher(ciphers[0])) } else { Ok(held) }
    }
}

/// The ciphers that get cores: those `asked` for, or else the `usual` ones if any entry needs them,
/// and then those that `cores` name.
pub(crate) fn ciphers_of(
    asked: &[Cipher],
    cores: &[Core],
    usual: impl FnOnce() -> Vec<Cipher>,
) -> Vec<Cipher> {
    let all_named = !cores.is_empty() && cores.iter().all(|core| core.cipher.is_some());
    let first = if asked.is_empty() && !all_named { usual() } else { asked.into() };
    first.into_iter().chain(cores.iter().filter_map(|core| core.cipher)).unique().collect()
}

/// One cipher for each sort of hardware in `held`.
pub(crate) fn ciphers_in(held: impl Iterator<Item = CoreIdentity>) -> Vec<Cipher> {
    let first = |core: CoreIdentity| {
        let all = <Cipher as strum::VariantArray>::VARIANTS;
        all.iter().copied().find(|&cipher| core_cipher(cipher) == Some(core.cipher))
    };
    held.filter_map(first).unique().collect()
}

/// Each core's class and kind, by class. A cipher that has none gets a thread. With no `ciphers`
/// there is no card, and one class.
pub(crate) fn place(
    ciphers: &[Cipher],
    cores: &[Core],
) -> Result<Vec<(usize, CoreKind)>, SetupError> {
    let class_of = |cipher| {
        ciphers.iter().position(|&own| own == cipher).ok_or(SetupError::OtherCipher(cipher))
    };
    let classed = |core: &Core| {
        Ok((core.cipher.filter(|_| !ciphers.is_empty()).map(class_of).transpose()?, core.kind))
    };
    let cores: Vec<_> = cores.iter().map(classed).collect::<Result<_, SetupError>>()?;
    let mut placed = by_class(ciphers.len().max(1), &cores);
    if ciphers.len() > 1 && !cores.is_empty() {
        // An entry for every cipher is not meant for one that no card can run.
        let is_meant = |&(class, kind): &(usize, CoreKind)| {
            kind.on_card().is_none()
                || core_cipher(ciphers[class]).is_some()
                || cores.contains(&(Some(class), kind))
        };
        placed.retain(is_meant);
        let unserved = (0..ciphers.len()).filter(|&class| placed.iter().all(|it| it.0 != class));
        placed.extend(unserved.map(|class| (class, CoreKind::Cpu)).collect_vec());
        placed.sort_by_key(|&(class, _)| class);
    }
    Ok(placed)
}

/// The hardware of a core, or `None` if it is a thread.
pub(crate) fn identity(cipher: Cipher, kind: CoreKind) -> Result<Option<CoreIdentity>, SetupError> {
    let Some(size) = kind.on_card() else { return Ok(None) };
    let cipher = core_cipher(cipher).ok_or(SetupError::NoCoreCipher(cipher))?;
    let core = CoreIdentity { cipher, size };
    if cipher.sizes().contains(&size) { Ok(Some(core)) } else { Err(SetupError::NoSuchSize(core)) }
}

fn parse<T: FromStr + VariantNames>(what: &'static str, name: &str) -> Result<T, SetupError> {
    let unknown = |_| SetupError::UnknownName { what, name: name.into(), known: T::VARIANTS };
    name.trim().parse().map_err(unknown)
}

//! Which of a card's slots the runtime may use, and for what.

use flexmesh_device::{CoreIdentity, CoreSize, Driver, interface::CoreCipher};

use super::CardTask;
use crate::{CoreKind, SetupError};

#[derive(Clone)]
pub(crate) struct Slots {
    pub cipher: CoreCipher,
    pub has_scheduler: bool,
    pub can_load_cores: bool,
    pub all: Vec<Option<CoreIdentity>>,
}

impl Slots {
    /// Those for `cipher`, or else for that of the first core.
    pub fn new(driver: &Driver<CardTask>, cipher: Option<CoreCipher>) -> Result<Self, SetupError> {
        let all = driver.slots();
        let usable =
            all.iter().flatten().find(|core| cipher.is_none_or(|cipher| cipher == core.cipher));
        let wanted = || cipher.map_or("core".into(), |cipher| format!("{cipher} core"));
        let cipher = usable.ok_or_else(|| lacks(wanted(), all))?.cipher;
        let (has_scheduler, can_load_cores) =
            (driver.has_scheduler(), driver.bus().can_load_cores());
        Ok(Self { cipher, has_scheduler, can_load_cores, all: all.into() })
    }

    /// The kinds of all, smallest first.
    pub fn kinds(&self) -> Vec<CoreKind> {
        let usable = self.all.iter().flatten().filter(|core| core.cipher == self.cipher);
        let mut kinds: Vec<_> = usable.map(|core| core.size.into()).collect();
        kinds.sort();
        kinds
    }

    /// The slot of the core of this size that has `earlier` such cores before it.
    pub fn nth(&self, size: CoreSize, earlier: usize) -> Result<u8, SetupError> {
        let core = CoreIdentity { cipher: self.cipher, size };
        let mut slots = (0..).zip(&self.all).filter(|(_, held)| **held == Some(core));
        let wanted = || format!("{}{core} core", if earlier > 0 { "further " } else { "" });
        Ok(slots.nth(earlier).ok_or_else(|| lacks(wanted(), &self.all))?.0)
    }
}

fn lacks(wanted: String, all: &[Option<CoreIdentity>]) -> SetupError {
    SetupError::NoSuchCore { wanted, held: all.iter().flatten().copied().collect() }
}

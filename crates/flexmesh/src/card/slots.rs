//! What a card's slots hold.

use flexmesh_device::{CoreIdentity, Driver};
use itertools::Itertools;

use super::CardTask;
use crate::{Cipher, Core, CoreKind, SetupError, core_cipher};

#[derive(Clone)]
pub(crate) struct Slots {
    pub has_scheduler: bool,
    pub can_load_cores: bool,
    pub all: Vec<Option<CoreIdentity>>,
}

impl Slots {
    pub fn new(driver: &Driver<CardTask>) -> Self {
        let (has_scheduler, can_load_cores) =
            (driver.has_scheduler(), driver.bus().can_load_cores());
        Self { has_scheduler, can_load_cores, all: driver.slots().into() }
    }

    pub fn held(&self) -> impl Iterator<Item = CoreIdentity> {
        self.all.iter().flatten().copied()
    }

    /// All its cores for `ciphers`, smallest first. Ciphers of the same hardware take them in turn.
    pub fn cores_for(&self, ciphers: &[Cipher]) -> Result<Vec<Core>, SetupError> {
        let mut cores = Vec::new();
        for hardware in self.held().map(|core| core.cipher).unique_by(|&cipher| cipher as u8) {
            let takers = ciphers.iter().filter(|&&cipher| core_cipher(cipher) == Some(hardware));
            let sizes =
                self.held().filter(|core| core.cipher == hardware).map(|core| core.size).sorted();
            cores.extend(sizes.zip(takers.cycle()).map(|(size, &it)| CoreKind::from(size).of(it)));
        }
        let wanted = || format!("{} core", ciphers.iter().join(" or ")).trim().into();
        if cores.is_empty() { Err(self.lacks(wanted())) } else { Ok(cores) }
    }

    /// The slot of the `core` that has `earlier` such cores before it.
    pub fn nth(&self, core: CoreIdentity, earlier: usize) -> Result<u8, SetupError> {
        let mut slots = (0..).zip(&self.all).filter(|(_, held)| **held == Some(core));
        let wanted = || format!("{}{core} core", if earlier > 0 { "further " } else { "" });
        Ok(slots.nth(earlier).ok_or_else(|| self.lacks(wanted()))?.0)
    }

    fn lacks(&self, wanted: String) -> SetupError {
        SetupError::NoSuchCore { wanted, held: self.held().collect() }
    }
}

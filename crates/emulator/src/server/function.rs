//! The card as a PCI function: what a board's PCIe bridge would add to the shell.

use std::{ops::Range, os::fd::OwnedFd};

use flexmesh_device::{
    interface::limit,
    pci::{BUS_MASTER, MEMORY_SPACE},
    vfio_user::wire::{DmaMap, RegionAccess},
};
use rustix::io::{Errno, Result};
use vfio_bindings::bindings::vfio::{
    VFIO_PCI_BAR0_REGION_INDEX as BAR, VFIO_PCI_CONFIG_REGION_INDEX as CONFIG,
};

use super::{
    config::{self, Config, MSIX_TABLE},
    mappings::Mappings,
};
use crate::{Card, Event};

/// Its address, its data, and its mask, which a reset sets.
const MASKED_VECTOR: [u32; 4] = [0, 0, 0, 1];

/// One client's use of the card. Dropping it leaves the card reset, with no memory.
pub struct Function<'a> {
    card: &'a mut Card,
    config: Config,
    /// Only stored. As under kernel VFIO, the client routes the vector and applies the masks.
    vector: [u32; 4],
    /// These two belong to the client, and outlast a reset.
    mappings: Mappings,
    pub eventfd: Option<OwnedFd>,
}

impl<'a> Function<'a> {
    pub fn new(card: &'a mut Card) -> Self {
        let (config, mappings) = (Config::new(), Mappings::default());
        Self { card, config, vector: MASKED_VECTOR, mappings, eventfd: None }
    }

    pub fn region_size(region: u32) -> usize {
        match region {
            BAR => config::BAR_BYTES as usize,
            CONFIG => config::BYTES,
            _ => 0,
        }
    }

    pub fn read(&mut self, access: RegionAccess) -> Result<Vec<u8>> {
        let range = range_of(access)?;
        Ok(match access.region {
            CONFIG => self.config.read(range).into(),
            _ => range.step_by(4).flat_map(|at| self.read_word(at as u32).to_le_bytes()).collect(),
        })
    }

    pub fn write(&mut self, access: RegionAccess, data: &[u8]) -> Result<()> {
        let range = range_of(access)?;
        if data.len() != range.len() {
            return Err(Errno::INVAL);
        } else if access.region == CONFIG {
            self.configure(range, data);
        } else {
            for (at, &word) in range.step_by(4).zip(data.as_chunks().0) {
                self.write_word(at as u32, u32::from_le_bytes(word));
            }
        }
        Ok(())
    }

    pub fn map(&mut self, map: DmaMap, file: Option<OwnedFd>) -> Result<()> {
        if let Some(memory) = self.mappings.add(map, file)?
            && self.config.allows(BUS_MASTER)
        {
            self.card.map(memory);
        }
        Ok(())
    }

    pub fn unmap(&mut self, address: u64, size: u64) -> Result<()> {
        self.mappings.remove(address, size)?;
        self.card.unmap(address, size);
        Ok(())
    }

    pub fn reset(&mut self) {
        self.card.reset();
        self.card.unmap(0, u64::MAX);
        (self.config, self.vector) = (Config::new(), MASKED_VECTOR);
    }

    pub fn is_idle(&self) -> bool {
        self.card.is_idle()
    }

    pub fn run(&mut self, cycles: u64) {
        if self.card.run(cycles) == Event::Interrupt
            && self.config.allows(BUS_MASTER)
            && let Some(eventfd) = &self.eventfd
        {
            // A full counter has woken its reader already.
            _ = rustix::io::write(eventfd, &1_u64.to_ne_bytes());
        }
    }

    fn configure(&mut self, range: Range<usize>, data: &[u8]) {
        let was_master = self.config.allows(BUS_MASTER);
        self.config.write(range, data);
        match (was_master, self.config.allows(BUS_MASTER)) {
            _ if self.config.asks_for_reset() => self.reset(),
            (false, true) => self.mappings.reachable().for_each(|memory| self.card.map(memory)),
            (true, false) => self.card.unmap(0, u64::MAX),
            _ => {}
        }
    }

    fn read_word(&mut self, offset: u32) -> u32 {
        match offset.checked_sub(MSIX_TABLE) {
            _ if !self.config.allows(MEMORY_SPACE) => u32::MAX,
            None => self.card.read(offset),
            Some(at) => self.vector.get(at as usize / 4).copied().unwrap_or(0),
        }
    }

    fn write_word(&mut self, offset: u32, value: u32) {
        match offset.checked_sub(MSIX_TABLE) {
            _ if !self.config.allows(MEMORY_SPACE) => {}
            None => self.card.write(offset, value),
            Some(at) => self.vector.get_mut(at as usize / 4).map_or((), |word| *word = value),
        }
    }
}

impl Drop for Function<'_> {
    fn drop(&mut self) {
        self.reset();
        // The card sweeps its keys as it runs.
        while !self.is_idle() {
            self.run(limit::KEYS.into());
        }
    }
}

/// An access must lie within its region, and one to the BAR must be of whole words.
fn range_of(RegionAccess { offset, region, count }: RegionAccess) -> Result<Range<usize>> {
    let end = offset.saturating_add(count.into());
    let is_aligned = region != BAR || (offset | end).is_multiple_of(4);
    let fits = is_aligned && end <= Function::region_size(region) as u64;
    if fits { Ok(offset as usize..end as usize) } else { Err(Errno::INVAL) }
}

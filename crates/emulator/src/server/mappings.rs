//! The memory that a client has offered for DMA.

use std::{collections::BTreeMap, fs::File, os::fd::OwnedFd};

use flexmesh_device::{Memory, vfio_user::wire::DmaMap};
use memmap2::MmapOptions;
use rustix::io::{Errno, Result};
use vfio_bindings::bindings::vfio::{VFIO_DMA_MAP_FLAG_READ, VFIO_DMA_MAP_FLAG_WRITE};

/// The protocol's defaults for `max_dma_maps` and `pgsizes`.
const MOST: usize = 65_535;
const PAGE_BYTES: u64 = 4096;

#[derive(Default)]
pub struct Mappings(BTreeMap<u64, Mapping>);

struct Mapping {
    size: u64,
    /// Absent if it came without a file or for one direction only, as a guest's ROM does. DMA to
    /// it then fails.
    memory: Option<Memory>,
}

impl Mappings {
    /// Gives the memory, if DMA can reach it.
    pub fn add(&mut self, map: DmaMap, file: Option<OwnedFd>) -> Result<Option<Memory>> {
        const BOTH_WAYS: u32 = VFIO_DMA_MAP_FLAG_READ | VFIO_DMA_MAP_FLAG_WRITE;
        let DmaMap { address, size, offset, flags, .. } = map;
        let is_paged = size > 0 && (address | size | offset).is_multiple_of(PAGE_BYTES);
        let end = address.checked_add(size).filter(|_| is_paged).ok_or(Errno::INVAL)?;
        if self.passes(address) || self.0.range(address..end).next().is_some() {
            return Err(Errno::EXIST);
        } else if self.0.len() == MOST {
            return Err(Errno::NOSPC);
        }
        let file = file.filter(|_| flags & BOTH_WAYS == BOTH_WAYS);
        let memory = file.map(|file| share(&file.into(), map)).transpose()?;
        self.0.insert(address, Mapping { size, memory: memory.clone() });
        Ok(memory)
    }

    /// The protocol asks for the exact range of one mapping, but QEMU with an IOMMU relies on the
    /// kernel's rule: the range may hold any number of mappings, and may split none.
    pub fn remove(&mut self, address: u64, size: u64) -> Result<()> {
        let end = address.saturating_add(size);
        if self.passes(address) || self.passes(end) {
            return Err(Errno::INVAL);
        }
        self.0.extract_if(address..end, |_, _| true).for_each(drop);
        Ok(())
    }

    pub fn reachable(&self) -> impl Iterator<Item = Memory> {
        self.0.values().filter_map(|mapping| mapping.memory.clone())
    }

    /// Whether a mapping starts below `address` and ends above it.
    fn passes(&self, address: u64) -> bool {
        let below = self.0.range(..address).next_back();
        below.is_some_and(|(start, mapping)| start + mapping.size > address)
    }
}

fn share(file: &File, DmaMap { address, size, offset, .. }: DmaMap) -> Result<Memory> {
    let errno = |error| Errno::from_io_error(&error).unwrap_or(Errno::INVAL);
    // DMA past the end of the file would be a SIGBUS.
    if offset.saturating_add(size) > file.metadata().map_err(errno)?.len() {
        return Err(Errno::INVAL);
    }
    let len = usize::try_from(size).map_err(|_| Errno::NOMEM)?;
    let mapping = MmapOptions::new().offset(offset).len(len).map_raw(file).map_err(errno)?;
    Ok(Memory::new(address, mapping))
}

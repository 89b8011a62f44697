//! Memory for DMA: huge pages where there are any, and never in a child or a core dump.

use std::{fs::File, io};

use memmap2::{Advice, MmapOptions, MmapRaw};
use rustix::fs::{FallocateFlags, MemfdFlags, SealFlags};

use crate::{Cause, Memory, doctor::HUGE_PAGE};

/// Above the ranges that x86 and Arm reserve for interrupts, and within any IOMMU's 39 bits.
const FIRST_ADDRESS: u64 = 1 << 32;

/// Hands out the addresses at which a card sees memory.
#[derive(Default)]
pub struct AddressSpace {
    used: u64,
}

/// Zeroed memory that a card has yet to be told of.
pub struct Pages {
    pub address: u64,
    /// The length, rounded up to whole pages.
    pub size: u64,
    pub file: File,
    pub mapping: MmapRaw,
}

impl AddressSpace {
    pub fn allocate(&mut self, len: usize) -> Result<Pages, Cause> {
        let address = FIRST_ADDRESS + self.used;
        // The kernel refuses them if it has too few, or if the length is not a whole number of them.
        let pages = Pages::new(address, len, MemfdFlags::HUGETLB | MemfdFlags::HUGE_2MB)
            .or_else(|_| Pages::new(address, len, MemfdFlags::empty()))
            .map_err(Cause::during("allocate memory for DMA"))?;
        self.used += pages.size.next_multiple_of(HUGE_PAGE.0);
        Ok(pages)
    }
}

impl Pages {
    fn new(address: u64, len: usize, kind: MemfdFlags) -> io::Result<Self> {
        let size = len.next_multiple_of(rustix::param::page_size()) as u64;
        let flags = kind | MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = File::from(rustix::fs::memfd_create("flexmesh-dma", flags)?);
        file.set_len(size)?;
        // A shortage of pages, or a server that shrank the file, would otherwise be a SIGBUS.
        rustix::io::retry_on_intr(|| {
            rustix::fs::fallocate(&file, FallocateFlags::empty(), 0, size)
        })?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::SEAL)?;
        let mapping = MmapOptions::new().len(len).populate().map_raw(&file)?;
        mapping.advise(Advice::DontFork)?;
        mapping.advise(Advice::DontDump)?;
        Ok(Self { address, size, file, mapping })
    }

    pub fn into_memory(self) -> Memory {
        Memory::new(self.address, self.mapping)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_stay_out_of_children_and_core_dumps() {
        let pages = AddressSpace::default().allocate(10_000).unwrap();
        let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let start = format!("{:x}-", pages.mapping.as_ptr().addr());
        let mut lines = maps.lines().skip_while(|line| !line.starts_with(&start));
        let flags = lines.find(|line| line.starts_with("VmFlags")).unwrap();
        assert!(flags.contains(" dc") && flags.contains(" dd"), "{flags}");
    }

    #[test]
    fn allocations_do_not_overlap_and_cannot_be_shrunk() {
        let mut space = AddressSpace::default();
        let (first, second) = (space.allocate(3 << 20).unwrap(), space.allocate(1).unwrap());
        assert!(first.address + first.size <= second.address);
        assert!(first.file.set_len(0).is_err());
    }
}

//! The memory that the host has mapped for the card, which is all that DMA can reach.

use std::collections::BTreeMap;

use flexmesh_device::Memory;

#[derive(Default)]
pub struct HostMemory {
    by_address: BTreeMap<u64, Memory>,
}

impl HostMemory {
    pub fn map(&mut self, memory: Memory) {
        self.by_address.insert(memory.address(), memory);
    }

    /// Removes every mapping that overlaps the range.
    pub fn unmap(&mut self, address: u64, len: u64) {
        let below = self.by_address.range(..address.saturating_add(len)).rev();
        let overlaps =
            |memory: &Memory| memory.address().saturating_add(memory.size() as u64) > address;
        let gone: Vec<_> =
            below.take_while(|(_, memory)| overlaps(memory)).map(|(&at, _)| at).collect();
        gone.iter().for_each(|at| drop(self.by_address.remove(at)));
    }

    pub fn holds(&self, address: u64, len: usize) -> bool {
        self.find(address, len).is_some()
    }

    /// Says whether the range is mapped.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> bool {
        Memory::barrier();
        self.find(address, bytes.len()).map(|(memory, offset)| memory.read(offset, bytes)).is_some()
    }

    /// As on PCIe, the last word is seen last. A write to unmapped memory is lost.
    pub fn write(&self, address: u64, bytes: &[u8]) {
        if let Some((memory, offset)) = self.find(address, bytes.len())
            && let Some((most, &last)) = bytes.split_last_chunk()
        {
            memory.write(offset, most);
            Memory::barrier();
            memory.write_word(offset + most.len(), u32::from_le_bytes(last));
        }
    }

    /// A burst stays within a page, and so within one mapping.
    fn find(&self, address: u64, len: usize) -> Option<(&Memory, usize)> {
        let (start, memory) = self.by_address.range(..=address).next_back()?;
        let offset = usize::try_from(address - start).ok()?;
        (offset % 4 == 0 && offset.checked_add(len)? <= memory.size()).then_some((memory, offset))
    }
}

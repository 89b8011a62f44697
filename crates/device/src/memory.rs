//! Memory that a device reads and writes. No Rust reference points into it, but to an atomic.

#![allow(unsafe_code)]

use std::{
    io, ptr,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering, compiler_fence},
    },
};

use memmap2::{MmapOptions, MmapRaw};

/// A mapping that is shared with a device. Clones are the same memory.
///
/// The device may change it at any time, so bytes are only ever copied in and out, and what is
/// copied out is untrusted. Every method panics if its range is out of bounds.
#[derive(Clone, Debug)]
pub struct Memory {
    mapping: Arc<MmapRaw>,
    address: u64,
}

impl Memory {
    /// A readable and writable `mapping`, which the device knows at `address`.
    pub fn new(address: u64, mapping: MmapRaw) -> Self {
        Self { mapping: mapping.into(), address }
    }

    /// Zeroed memory of this process alone.
    pub fn anonymous(address: u64, len: usize) -> io::Result<Self> {
        Ok(Self::new(address, MmapOptions::new().len(len).map_anon()?.into()))
    }

    /// Where the device finds byte 0.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// How many bytes there are.
    #[inline]
    pub fn size(&self) -> usize {
        self.mapping.len()
    }

    /// Copies `bytes` in.
    #[inline]
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        // SAFETY: the range is inside the mapping, which no slice can point into.
        unsafe {
            ptr::copy_nonoverlapping(bytes.as_ptr(), self.at(offset, bytes.len()), bytes.len())
        }
    }

    /// Fills `bytes` with a copy.
    #[inline]
    pub fn read(&self, offset: usize, bytes: &mut [u8]) {
        // SAFETY: as for `write`, and any bits are a valid byte.
        unsafe {
            ptr::copy_nonoverlapping(self.at(offset, bytes.len()), bytes.as_mut_ptr(), bytes.len())
        }
    }

    /// Zeroes a range, even if nothing reads it again.
    pub fn wipe(&self, offset: usize, len: usize) {
        // SAFETY: the range is inside the mapping.
        unsafe { ptr::write_bytes(self.at(offset, len), 0, len) };
        compiler_fence(Ordering::SeqCst);
    }

    /// Reads an aligned little-endian word in one access, afresh each time.
    #[inline]
    pub fn read_word(&self, offset: usize) -> u32 {
        u32::from_le(self.word(offset).load(Ordering::Relaxed))
    }

    /// Writes an aligned little-endian word in one access.
    #[inline]
    pub fn write_word(&self, offset: usize, word: u32) {
        self.word(offset).store(word.to_le(), Ordering::Relaxed);
    }

    /// Orders the accesses before it ahead of those after it, as a device sees them: descriptors
    /// ahead of the doorbell, and a completion's last word ahead of its data.
    #[inline]
    pub fn barrier() {
        // A device lies outside the inner shareable domain that Rust's fences cover on Arm.
        #[cfg(all(target_arch = "aarch64", not(miri)))]
        // SAFETY: the instruction only orders memory accesses.
        unsafe {
            std::arch::asm!("dmb osh", options(nostack, preserves_flags));
        }
        #[cfg(any(not(target_arch = "aarch64"), miri))]
        std::sync::atomic::fence(Ordering::AcqRel);
    }

    /// Polling races with the writer by design, which is defined for an atomic and not for a
    /// volatile access.
    #[inline]
    fn word(&self, offset: usize) -> &AtomicU32 {
        let word = self.at(offset, size_of::<u32>()).cast::<u32>();
        assert!(word.is_aligned(), "a word must be aligned");
        // SAFETY: the word is aligned and inside the mapping, which outlives the reference.
        unsafe { AtomicU32::from_ptr(word) }
    }

    #[inline]
    fn at(&self, offset: usize, len: usize) -> *mut u8 {
        assert!(len <= self.size() && offset <= self.size() - len, "out of the mapping's bounds");
        self.mapping.as_mut_ptr().wrapping_add(offset)
    }
}

//! Keeps the storage of dropped buffers for later ones.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Storage comes in powers of two between these.
const SMALLEST: u32 = 9;
const LARGEST: u32 = 20;
/// For each size. The rest goes back to the allocator.
const BYTES_KEPT: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Pool {
    shelves: Mutex<[Vec<Vec<u8>>; (LARGEST - SMALLEST + 1) as usize]>,
}

impl Pool {
    /// An empty vector, so that nothing of an earlier owner can be read through it.
    #[inline]
    pub fn take(&self, capacity: usize) -> Vec<u8> {
        if capacity > 1 << LARGEST {
            return Vec::with_capacity(capacity);
        }
        let size = capacity.next_power_of_two().max(1 << SMALLEST);
        let kept = self.shelves()[(size.ilog2() - SMALLEST) as usize].pop();
        kept.unwrap_or_else(|| Vec::with_capacity(size))
    }

    #[inline]
    pub fn give_back(&self, mut storage: Vec<u8>) {
        let Some(power @ SMALLEST..=LARGEST) = storage.capacity().checked_ilog2() else { return };
        let shelf = &mut self.shelves()[(power - SMALLEST) as usize];
        if shelf.len() < BYTES_KEPT >> power {
            storage.clear();
            shelf.push(storage);
        }
    }

    fn shelves(&self) -> MutexGuard<'_, [Vec<Vec<u8>>; (LARGEST - SMALLEST + 1) as usize]> {
        self.shelves.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

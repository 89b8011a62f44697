//! Keeps the storage of dropped buffers for later ones.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::request::Particulars;

/// Storage comes in powers of two between these.
const SMALLEST: u32 = 9;
const LARGEST: u32 = 20;
/// For each size. The rest goes back to the allocator.
const BYTES_KEPT: usize = 16 << 20;

/// All that a buffer is. Behind one pointer, requests are cheap to move from list to list.
#[derive(Default)]
pub(crate) struct Slot {
    /// As long as the present owner has ever made it.
    pub bytes: Vec<u8>,
    pub start: usize,
    pub end: usize,
    /// In use while the buffer is part of a request.
    pub particulars: Particulars,
}

type Shelves = [Vec<Box<Slot>>; (LARGEST - SMALLEST + 1) as usize];

#[derive(Default)]
pub(crate) struct Pool {
    shelves: Mutex<Shelves>,
}

impl Pool {
    /// A slot with no bytes, so that nothing of an earlier owner can be read through it.
    #[inline]
    pub fn take(&self, capacity: usize) -> Box<Slot> {
        let new =
            |capacity| Box::new(Slot { bytes: Vec::with_capacity(capacity), ..Slot::default() });
        if capacity > 1 << LARGEST {
            return new(capacity);
        }
        let size = capacity.next_power_of_two().max(1 << SMALLEST);
        let kept = self.shelves()[(size.ilog2() - SMALLEST) as usize].pop();
        kept.unwrap_or_else(|| new(size))
    }

    #[inline]
    pub fn give_back(&self, mut slot: Box<Slot>) {
        let Some(power @ SMALLEST..=LARGEST) = slot.bytes.capacity().checked_ilog2() else {
            return;
        };
        let shelf = &mut self.shelves()[(power - SMALLEST) as usize];
        if shelf.len() < BYTES_KEPT >> power {
            slot.bytes.clear();
            shelf.push(slot);
        }
    }

    fn shelves(&self) -> MutexGuard<'_, Shelves> {
        self.shelves.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

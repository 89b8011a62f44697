//! Shares the card's key table among any number of keys.

use std::sync::{Arc, Weak};

use foldhash::HashMap;

use crate::{
    Bus, BusError,
    interface::{limit, register},
};

const KEY_BYTES: usize = 32;
const NO_ENTRY: u32 = 0xffff;

/// A byte names each.
const ENTRIES: usize = limit::KEYS as usize;
const _: () = assert!(ENTRIES == 1 << u8::BITS);

pub struct Keys<K> {
    entries: Vec<Option<Weak<K>>>,
    uses: Box<[Use; ENTRIES]>,
    /// By the key's address, which its entry keeps from being reused.
    places: HashMap<usize, u8>,
    /// Where the search for an entry to reuse goes on.
    hand: u8,
    /// Whether the slots may hold a key that the table does not.
    has_evicted: bool,
    pub loads: u64,
}

#[derive(Clone, Copy, Default)]
struct Use {
    /// The number of the entry's latest request.
    latest: u64,
    /// Whether it has been used again since the hand passed it.
    is_wanted: bool,
}

impl<K: AsRef<[u8]>> Keys<K> {
    pub fn new() -> Self {
        let (entries, uses) = (vec![None; ENTRIES], Box::new([Use::default(); ENTRIES]));
        Self { entries, uses, places: HashMap::default(), hand: 0, has_evicted: false, loads: 0 }
    }

    /// The entry that holds `key` for the request `number`, or `None` while all are in use by
    /// requests from `oldest` on.
    #[inline]
    pub fn place(
        &mut self,
        bus: &mut dyn Bus,
        key: &Arc<K>,
        number: u64,
        oldest: u64,
    ) -> Result<Option<u8>, BusError> {
        let Some(&place) = self.places.get(&Arc::as_ptr(key).addr()) else {
            return self.load(bus, key, number, oldest);
        };
        self.uses[usize::from(place)] = Use { latest: number, is_wanted: true };
        Ok(Some(place))
    }

    /// Wipes the entries of keys that no longer exist, and what is left of evicted ones.
    pub fn wipe_dropped(&mut self, bus: &mut dyn Bus) -> Result<(), BusError> {
        if std::mem::take(&mut self.has_evicted) {
            bus.write(register::KEY_COMMIT, NO_ENTRY)?;
        }
        for (place, entry) in (0..).zip(&mut self.entries) {
            if let Some(key) = entry.take_if(|key| key.strong_count() == 0) {
                self.places.remove(&key.as_ptr().addr());
                bus.write(register::KEY_COMMIT, place)?;
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// After a reset, which has swept the card's table.
    pub fn forget_all(&mut self) {
        *self = Self { loads: self.loads, ..Self::new() };
    }

    #[cold]
    fn load(
        &mut self,
        bus: &mut dyn Bus,
        key: &Arc<K>,
        number: u64,
        oldest: u64,
    ) -> Result<Option<u8>, BusError> {
        let Some(place) = self.vacate(oldest) else { return Ok(None) };
        let bytes = K::as_ref(key);
        assert!((1..=KEY_BYTES).contains(&bytes.len()), "a key has 1 to 32 bytes");
        for word in 0..KEY_BYTES / 4 {
            let byte = |index| bytes.get(4 * word + index).copied().unwrap_or(0);
            bus.write(register::KEY_DATA, u32::from_le_bytes(std::array::from_fn(byte)))?;
        }
        bus.write(register::KEY_COMMIT, (bytes.len() as u32) << 16 | u32::from(place))?;
        self.entries[usize::from(place)] = Some(Arc::downgrade(key));
        self.uses[usize::from(place)] = Use { latest: number, is_wanted: false };
        self.places.insert(Arc::as_ptr(key).addr(), place);
        self.loads += 1;
        Ok(Some(place))
    }

    /// Frees an entry by the clock algorithm.
    fn vacate(&mut self, oldest: u64) -> Option<u8> {
        for _ in 0..2 * ENTRIES {
            let place = self.hand;
            self.hand = place.wrapping_add(1);
            let Some(key) = &self.entries[usize::from(place)] else { return Some(place) };
            let Use { latest, is_wanted } = &mut self.uses[usize::from(place)];
            if *latest < oldest && !std::mem::take(is_wanted) {
                self.places.remove(&key.as_ptr().addr());
                self.has_evicted = true;
                return Some(place);
            }
        }
        None
    }
}

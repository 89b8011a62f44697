use flexmesh_types::{Bytes, Picos};

use crate::CoreKind;

/// Covers jumbo frames and the largest TRACTOR records.
const TABULATED_SIZES: usize = 1 << 14;

/// A kind's service times, remembered for the common sizes as they come up.
pub(crate) struct ServiceTable<'a> {
    kind: &'a CoreKind,
    /// Picoseconds by size; 0 until computed.
    known: Vec<u64>,
}

impl<'a> ServiceTable<'a> {
    pub fn new(kind: &'a CoreKind) -> Self {
        Self { kind, known: vec![0; TABULATED_SIZES] }
    }

    #[inline]
    pub fn time(&mut self, size: Bytes) -> Picos {
        let Some(known) = self.known.get_mut(size.0 as usize) else {
            return self.kind.service_time(size);
        };
        if *known == 0 {
            *known = self.kind.service_time(size).0;
        }
        Picos(*known)
    }
}

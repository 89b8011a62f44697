//! Asks for memory ahead of its use.

#![allow(unsafe_code, reason = "the prefetch instruction is an intrinsic")]

const LINE: usize = 64;

/// Where a value lies. It is only ever a hint, so it may outlive the value.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(crate) struct Extent {
    start: usize,
    end: usize,
}

impl Extent {
    pub fn of<T: ?Sized>(value: &T) -> Self {
        let start = std::ptr::from_ref(value).addr();
        Self { start: start - start % LINE, end: start + size_of_val(value) }
    }

    #[inline]
    pub fn prefetch(self) {
        #[cfg(target_arch = "x86_64")]
        for line in (self.start..self.end).step_by(LINE) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 has SSE, and a prefetch reads nothing that the program sees.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(line)) }
        }
    }
}

//! Tenants, which share the cores by weight.

use std::{
    num::NonZeroU32,
    sync::atomic::{AtomicU64, Ordering},
};

/// What a [tenant](crate::Runtime::tenant) may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    /// Its share of the cores' time, against the other tenants that have requests waiting.
    pub weight: NonZeroU32,
    /// The most requests that it may have waiting for their turn at one cipher's cores. Further ones
    /// fail with [`Error::QueueFull`](crate::Error::QueueFull).
    pub queue_limit: usize,
}

/// A weight of 1, and no limit but that of the caller's own queues.
impl Default for Quota {
    fn default() -> Self {
        Self { weight: NonZeroU32::MIN, queue_limit: usize::MAX }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tenant {
    pub number: u64,
    pub quota: Quota,
}

impl Tenant {
    pub fn new(quota: Quota) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1 << u32::BITS);
        Self { number: NEXT.fetch_add(1, Ordering::Relaxed), quota }
    }

    /// Requests of no tenant take turns by their queue.
    pub fn of_port(port: u32) -> Self {
        Self { number: port.into(), quota: Quota::default() }
    }
}

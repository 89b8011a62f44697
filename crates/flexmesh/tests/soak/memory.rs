//! Tells whether the process's memory stays flat.

use std::{
    alloc::System,
    fmt, fs,
    sync::{Mutex, MutexGuard, PoisonError},
};

use cap::Cap;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// Lists still reach new lengths now and then, and the keys in use differ in size.
const HEAP_SLACK: usize = 512 << 10;
/// This also counts the emulator's C++, and what the allocator holds on to.
const RESIDENT_SLACK: usize = 16 << 20;

/// Memory belongs to the process, so one soak runs at a time.
pub fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Copy, Default)]
struct Sample {
    heap: usize,
    resident: usize,
}

/// The most that was in use between rounds, while warming up and afterwards.
#[derive(Default)]
pub struct Peaks([Sample; 2]);

impl Peaks {
    pub fn sample(&mut self, is_warm: bool) {
        let peak = &mut self.0[usize::from(is_warm)];
        peak.heap = peak.heap.max(HEAP.allocated());
        peak.resident = peak.resident.max(resident().unwrap_or(0));
    }

    pub fn is_flat(&self) -> bool {
        let [early, late] = self.0;
        (1..=early.heap + HEAP_SLACK).contains(&late.heap)
            && late.resident <= early.resident + RESIDENT_SLACK
    }
}

/// Only Linux tells.
fn resident() -> Option<usize> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmRSS:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<usize>().ok()? << 10)
}

impl fmt::Display for Peaks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [[heap, resident], [later_heap, later_resident]] =
            self.0.map(|peak| [peak.heap >> 10, peak.resident >> 10]);
        write!(
            f,
            "heap {heap} then {later_heap} KiB, resident {resident} then {later_resident} KiB"
        )
    }
}

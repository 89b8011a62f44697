//! The choice of instructions, made at run time.

use std::{fmt, sync::LazyLock};

use super::{Job, portable};

/// The entry points of one path. Only a path that this CPU supports is ever handed out.
pub(super) struct Kernels {
    pub name: &'static str,
    pub one: fn(&mut Job<'_>),
    /// Present if the path has two lanes.
    pub two: Option<fn([&mut Job<'_>; 2])>,
}

/// One way to run Rocca-S on this CPU. It displays as `vaes`, `aes-ni`, `armv8-aes` or `portable`.
#[derive(Clone, Copy)]
pub struct RoccaSPath(&'static Kernels);

impl RoccaSPath {
    /// Plain integer code that runs anywhere, in constant time.
    pub const PORTABLE: Self = Self(&portable::KERNELS);

    /// The path that is used unless another is asked for.
    #[inline]
    pub fn fastest() -> Self {
        static FASTEST: LazyLock<RoccaSPath> =
            LazyLock::new(|| RoccaSPath::available().next().unwrap_or(RoccaSPath::PORTABLE));
        *FASTEST
    }

    /// Every path that this CPU supports, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let accelerated = cfg_select! {
            target_arch = "x86_64" => { super::x86::supported() }
            all(target_arch = "aarch64", target_endian = "little") => { super::arm::supported() }
            _ => { std::iter::empty() }
        };
        accelerated.map(Self).chain([Self::PORTABLE])
    }

    #[inline]
    pub(super) fn run_one(self, job: &mut Job<'_>) {
        (self.0.one)(job);
    }

    /// The jobs must have one direction, and neither message may be empty.
    #[inline]
    pub(super) fn run_two<'a>(self, jobs: [&mut Job<'a>; 2]) {
        match self.0.two {
            Some(two) => two(jobs),
            None => jobs.into_iter().for_each(self.0.one),
        }
    }
}

impl fmt::Display for RoccaSPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.0.name)
    }
}

impl fmt::Debug for RoccaSPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

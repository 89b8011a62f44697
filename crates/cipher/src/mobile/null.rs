//! NEA0 and NIA0, which protect nothing.

use super::{
    PacketNonce,
    job::{Algorithm, Key, Mac},
};
use crate::CpuPath;

pub struct Nea0;

impl Algorithm for Nea0 {
    fn new(_: &Key) -> Self {
        Self
    }

    fn run(&self, _: CpuPath, _: PacketNonce, _: &mut [u8]) -> Option<Mac> {
        None
    }
}

pub struct Nia0;

impl Algorithm for Nia0 {
    /// TS 33.501, annex D.1: the receiver shall not check the MAC.
    const CHECKED: bool = false;

    fn new(_: &Key) -> Self {
        Self
    }

    fn run(&self, _: CpuPath, _: PacketNonce, _: &mut [u8]) -> Option<Mac> {
        Some(Mac::default())
    }
}

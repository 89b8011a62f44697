//! The calls into `peer.c`.

#![allow(unsafe_code, reason = "FFI")]

use std::{
    ffi::{CStr, c_char, c_uint},
    marker::PhantomData,
    sync::Once,
};

#[derive(Clone, PartialEq)]
#[repr(C, align(64))]
pub struct Packet {
    pub tag: [u8; 16],
    prefix: [u8; 48],
    pub bytes: [u8; 8000],
}

impl Packet {
    pub fn new(number: usize) -> Self {
        Self {
            tag: [0; 16],
            prefix: [0; 48],
            bytes: std::array::from_fn(|at| (at * 7 + number) as u8),
        }
    }
}

unsafe extern "C" {
    fn peer_start(key: &[u8; 32]) -> *const c_char;
    fn peer_run(algorithm: c_uint, packets: *mut Packet, count: usize, len: usize);
}

/// The library's state is global, so there is one of these, and it stays on its thread.
pub struct Peer {
    pub instructions: String,
    not_send: PhantomData<*const ()>,
}

impl Peer {
    pub fn start(key: &[u8; 32]) -> Self {
        static STARTED: Once = Once::new();
        let mut name = None;
        // SAFETY: it runs once, only reads the key, and returns a string literal.
        STARTED.call_once(|| name = Some(unsafe { CStr::from_ptr(peer_start(key)) }));
        let instructions = name.expect("there is one peer").to_string_lossy().into_owned();
        Self { instructions, not_send: PhantomData }
    }

    /// Seals or opens the first `len` bytes of each packet.
    pub fn run(&self, algorithm: c_uint, packets: &mut [Packet], len: usize) {
        assert!(len > 0 && packets.iter().take(1).all(|packet| len <= packet.bytes.len()));
        // SAFETY: the library has started, and is done with the packets, which hold `len` bytes, on return.
        unsafe { peer_run(algorithm, packets.as_mut_ptr(), packets.len(), len) }
    }
}

//! A well-formed NEA or NIA operation, and the engine that runs one.

use std::cmp::Reverse;

use ctutils::CtEq;

use super::PacketNonce;
use crate::{
    CpuPath, Direction, Operation,
    engine::{Engine, Input, Outcome, Refused, fitted},
};

pub const KEY_LEN: usize = 16;
pub const MAC_LEN: usize = 4;

pub type Key = [u8; KEY_LEN];
pub type Mac = [u8; MAC_LEN];

/// An expanded key of one NEA or NIA, which wipes itself on drop.
pub trait Algorithm: Send + Sync + 'static {
    /// Whether an open compares the MAC.
    const CHECKED: bool = true;

    fn new(key: &Key) -> Self;

    /// NEA ciphers whole bytes and gives no MAC; NIA gives the MAC and changes nothing.
    fn run(&self, path: CpuPath, nonce: PacketNonce, message: &mut [u8]) -> Option<Mac>;
}

pub fn expand<A: Algorithm>(key: &[u8]) -> Box<dyn Engine> {
    Box::new(Mobile(A::new(fitted(key))))
}

pub struct Mobile<A>(pub A);

impl<A: Algorithm> Mobile<A> {
    #[inline]
    fn run(&self, input: Input<'_>, message: &mut [u8]) -> Result<Option<Mac>, Refused> {
        let nonce = well_formed(input.nonce, input.associated, message).ok_or(Refused)?;
        let mac = self.0.run(input.path, nonce, message);
        if mac.is_none() {
            clear_unused_bits(nonce, message);
        }
        Ok(mac)
    }
}

impl<A: Algorithm> Engine for Mobile<A> {
    fn seal(&self, input: Input<'_>, message: &mut [u8], tag: &mut [u8]) -> Outcome {
        if let Some(mac) = self.run(input, message)? {
            tag.copy_from_slice(&mac);
        }
        Ok(())
    }

    fn open(&self, input: Input<'_>, message: &mut [u8], tag: &[u8]) -> Outcome {
        match self.run(input, message)? {
            Some(mac) if A::CHECKED && !matches(mac, tag) => Err(Refused),
            _ => Ok(()),
        }
    }
}

#[inline]
fn well_formed(nonce: &[u8], associated: &[u8], message: &[u8]) -> Option<PacketNonce> {
    PacketNonce::parse(nonce, message.len()).filter(|_| associated.is_empty())
}

#[inline]
fn matches(mac: Mac, tag: &[u8]) -> bool {
    Mac::try_from(tag)
        .is_ok_and(|tag| u32::from_ne_bytes(mac).ct_eq(&u32::from_ne_bytes(tag)).to_bool())
}

#[inline]
fn clear_unused_bits(nonce: PacketNonce, message: &mut [u8]) {
    if let Some(last) = message.last_mut() {
        *last &= nonce.last_byte_mask();
    }
}

/// An operation that waits for others to share the SIMD lanes with.
pub struct Job<'a> {
    pub key: &'a crate::Key,
    pub nonce: PacketNonce,
    pub direction: Direction,
    pub message: &'a mut [u8],
    pub tag: &'a mut [u8],
    pub authentic: &'a mut bool,
}

impl<'a> Job<'a> {
    /// Refuses a malformed operation.
    #[inline(always)]
    pub fn new(operation: Operation<'a>) -> Option<Self> {
        let operation = operation.if_lengths_fit()?;
        let Some(nonce) = well_formed(operation.nonce, operation.associated, operation.message)
        else {
            operation.refuse();
            return None;
        };
        let Operation { key, direction, message, tag, authentic, .. } = operation;
        Some(Self { key, nonce, direction, message, tag, authentic })
    }

    /// Ends the job with what [`Algorithm::run`] would have given.
    #[inline]
    pub fn finish(&mut self, mac: Option<Mac>) {
        *self.authentic = true;
        match (mac, self.direction) {
            (None, _) => clear_unused_bits(self.nonce, self.message),
            (Some(mac), Direction::Seal) => self.tag[..MAC_LEN].copy_from_slice(&mac),
            (Some(mac), Direction::Open) if matches(mac, self.tag) => {}
            (Some(_), Direction::Open) => {
                *self.authentic = false;
                self.message.fill(0);
            }
        }
    }
}

/// Neighbours then share the lanes with the least waste.
pub fn longest_first<'a, 'b>(jobs: &'b mut [Job<'a>]) -> &'b mut [Job<'a>] {
    jobs.sort_unstable_by_key(|job| Reverse(job.message.len()));
    jobs
}

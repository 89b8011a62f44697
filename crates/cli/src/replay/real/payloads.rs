//! Gives each request of a trace real bytes, a key and a nonce, and checks a sample of the results.

use std::collections::BTreeMap;

use flexmesh::{Buffer, Cipher, FlowId, Job, Quota, Request, Runtime, SetupError};
use flexmesh_cipher::{Direction, Key, Operation};
use flexmesh_model::{Deal, Tenants};
use itertools::Itertools;

use crate::any_key::{AnyKey, numbered_nonce};

/// Flows share this many keys, so that bursts mix keys as real ones do.
const KEYS: usize = 64;
const SAMPLES: u64 = 256;
/// The reference path is slow.
const SAMPLED_BYTES: u64 = 16 << 20;
const LARGEST_REUSED: usize = 1 << 17;

pub struct Payloads {
    runtime: Runtime,
    keying: Keying,
    keys: Vec<AnyKey>,
    /// Results come back as later payloads, so the sender writes no bytes of its own.
    spare: Vec<Buffer>,
    /// A power of two.
    sample_every: u64,
    sampled_bytes: u64,
    samples: BTreeMap<u64, Sample>,
}

struct Sample {
    job: Job,
    plaintext: Vec<u8>,
    sealed: Option<Vec<u8>>,
}

/// Which cipher and key each flow has.
#[derive(Default)]
pub struct Keying {
    pub ciphers: Vec<Cipher>,
    pub deal: Deal,
    pub tenants: Tenants,
}

impl Keying {
    /// Each tenant, or else each of [`KEYS`] sets of flows, has a key for each cipher.
    #[inline]
    fn of(&self, flow: FlowId) -> (Cipher, usize) {
        let owner = self.tenants.of(flow).unwrap_or((flow.0 % KEYS as u64) as usize);
        let class = self.deal.of(flow);
        (self.ciphers[class], owner * self.ciphers.len() + class)
    }
}

/// These keys protect nothing.
fn key_bytes(cipher: Cipher, number: usize) -> Vec<u8> {
    (number as u32).to_le_bytes().into_iter().chain(4..).take(cipher.key_len()).collect()
}

impl Payloads {
    pub fn new(runtime: &Runtime, keying: Keying, requests: u64) -> Result<Self, SetupError> {
        let owners = match &keying.tenants.0[..] {
            [] => vec![runtime.clone(); KEYS],
            weights => (weights.iter())
                .map(|&weight| runtime.tenant(Quota { weight, ..Quota::default() }))
                .collect(),
        };
        let keys = (owners.iter().cartesian_product(&keying.ciphers).enumerate()).map(
            |(number, (owner, &cipher))| AnyKey::new(owner, cipher, &key_bytes(cipher, number)),
        );
        Ok(Self {
            runtime: runtime.clone(),
            keys: keys.try_collect()?,
            keying,
            spare: Vec::new(),
            sample_every: requests.div_ceil(SAMPLES).next_power_of_two(),
            sampled_bytes: 0,
            samples: BTreeMap::new(),
        })
    }

    pub fn has_tenants_or_a_mix(&self) -> bool {
        self.keying.ciphers.len() > 1 || !self.keying.tenants.0.is_empty()
    }

    #[inline]
    pub fn request(&mut self, job: &Job) -> Request {
        let (cipher, key) = self.keying.of(job.flow);
        let size = (job.size.0 as usize).next_multiple_of(cipher.block_len());
        let mut buffer = self.spare.pop().unwrap_or_else(|| self.runtime.empty_buffer(size));
        buffer.resize(size);
        if self.may_be_sampled(job) && self.sampled_bytes + job.size.0 <= SAMPLED_BYTES {
            self.sampled_bytes += job.size.0;
            self.samples
                .insert(job.number, Sample { job: *job, plaintext: buffer.to_vec(), sealed: None });
        }
        self.keys[key].seal_numbered(cipher, job.number, buffer).in_flow(job.flow)
    }

    #[inline]
    pub fn take_back(&mut self, job: &Job, sealed: Buffer) {
        if self.may_be_sampled(job)
            && let Some(sample) = self.samples.get_mut(&job.number)
        {
            sample.sealed = Some(sealed.to_vec());
        }
        if sealed.len() <= LARGEST_REUSED {
            self.spare.push(sealed);
        }
    }

    /// Seals the samples again on the cipher's reference path. Returns how many, and how many differ.
    pub fn check_samples(self) -> (u64, u64) {
        let (mut checked, mut wrong) = (0, 0);
        for Sample { job, mut plaintext, sealed } in self.samples.into_values() {
            let Some(sealed) = sealed else { continue };
            let (cipher, key) = self.keying.of(job.flow);
            let key = Key::new(cipher, &key_bytes(cipher, key)).expect("the length is right");
            let (mut tag, mut succeeded) = (vec![0; cipher.tag_len()], false);
            Operation {
                key: &key,
                direction: Direction::Seal,
                nonce: &numbered_nonce(cipher, job.number)[..cipher.nonce_len()],
                associated: &[],
                message: &mut plaintext,
                tag: &mut tag,
                authentic: &mut succeeded,
            }
            .run_reference();
            checked += 1;
            wrong += u64::from(!succeeded || sealed != [plaintext, tag].concat());
        }
        (checked, wrong)
    }

    #[inline]
    fn may_be_sampled(&self, job: &Job) -> bool {
        job.number & (self.sample_every - 1) == 0
    }
}

#[cfg(test)]
mod tests {
    use flexmesh::{Bytes, Order};

    use super::*;

    #[test]
    fn one_wrong_bit_in_a_sampled_result_is_found() {
        let runtime = Runtime::new().unwrap();
        let keying = Keying { ciphers: vec![Cipher::RoccaS], ..Keying::default() };
        let mut payloads = Payloads::new(&runtime, keying, 3).unwrap();
        let jobs = [0, 1, 2].map(|number| Job { number, size: Bytes(100), ..Job::default() });
        let (mut burst, mut done) =
            (jobs.iter().map(|job| payloads.request(job)).collect(), Vec::new());
        runtime.queue(3, Order::PerFlow).serve_blocking(&mut burst, &mut done);
        for (job, completion) in jobs.iter().zip(done) {
            let mut sealed = completion.result.unwrap();
            sealed[50] ^= u8::from(job.number == 1);
            payloads.take_back(job, sealed);
        }
        assert_eq!(payloads.check_samples(), (3, 1));
    }
}

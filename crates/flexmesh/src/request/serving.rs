//! A request as a CPU or a card serves it: in one step, or for a PDCP pair in two.

use std::sync::Arc;

use flexmesh_cipher::{Direction, Operation};
use flexmesh_device::{Parts, interface::limit};

use super::{Particulars, Request};
use crate::{Cipher, Purpose, card::core_cipher, pool::Slot, shared_key::SharedKey};

impl Request {
    #[inline]
    fn is_pair(&self) -> bool {
        self.key.ciphering.is_some()
    }

    /// That of its next step.
    #[inline]
    pub(crate) fn cipher(&self) -> Cipher {
        self.particulars().step_key(&self.key).key.cipher()
    }

    /// Whether a card that has cores for its cipher can serve it.
    #[inline]
    pub(crate) fn suits_a_card(&self) -> bool {
        let Particulars { size, associated_len, refusal, .. } = *self.particulars();
        // A pair ciphers its tag too.
        let len = if self.is_pair() { self.buffer.len() } else { size.0 as usize + associated_len };
        len <= limit::REQUEST_BYTES as usize && refusal.is_none()
    }

    /// Turns to the second step of a pair, if the first has just succeeded. Says whether it has.
    #[inline]
    pub(crate) fn take_second_step(&mut self) -> bool {
        let is_due = self.is_pair() && self.error().is_none() && !self.particulars().is_second_step;
        if is_due {
            (self.particulars_mut().is_second_step, self.particulars_mut().authentic) =
                (true, false);
        }
        is_due
    }

    /// What a core has to do next, unless the request has been refused.
    #[inline]
    fn operation(&mut self) -> Option<Operation<'_>> {
        self.buffer.slot_mut().operation(&self.key)
    }

    /// [`Self::operation`] for a card, unless no card has its cipher.
    #[inline]
    pub(crate) fn parts(&mut self) -> Option<Parts<'_, SharedKey>> {
        let step_key = self.particulars().step_key(&self.key);
        let Operation { key, direction, nonce, associated, message, tag, .. } =
            self.buffer.slot_mut().operation(&self.key)?;
        let (cipher, opens) = (core_cipher(key.cipher())?, direction == Direction::Open);
        let purpose = key.cipher().purpose();
        // The nonce of NEA and NIA ends in what a card takes as part of the length.
        let (&unused_bits, nonce) = if matches!(purpose, Purpose::Ciphering | Purpose::Integrity) {
            nonce.split_last()?
        } else {
            (&0, nonce)
        };
        let keeps_message = purpose == Purpose::Integrity;
        let is_ecb = matches!(key.cipher(), Cipher::AesEcb | Cipher::Sm4Ecb);
        let (variant, key) = ((keeps_message || is_ecb).into(), step_key);
        Some(Parts {
            cipher,
            variant,
            key,
            opens,
            nonce,
            associated,
            message,
            unused_bits,
            keeps_message,
            tag,
        })
    }
}

/// What a CPU does with a batch.
pub(crate) fn run_ciphers(batch: &mut [Request]) {
    let (mut has_pairs, mut last_key) = (false, batch.first().map(|it| Arc::as_ptr(&it.key)));
    for request in batch.iter() {
        has_pairs |= request.is_pair();
        if last_key.replace(Arc::as_ptr(&request.key)) != last_key {
            request.key.key.prefetch();
        }
    }
    match batch {
        [only] => only.operation().into_iter().for_each(Operation::run),
        _ => flexmesh_cipher::run_all(batch.iter_mut().filter_map(Request::operation)),
    }
    if has_pairs {
        run_second_steps(batch);
    }
}

#[inline(never)]
fn run_second_steps(batch: &mut [Request]) {
    let due = batch.iter_mut().filter_map(|it| it.take_second_step().then(|| it.operation())?);
    flexmesh_cipher::run_all(due);
}

impl Particulars {
    /// The key of the next step. A pair ciphers after it signs, and deciphers before it verifies.
    #[inline]
    fn step_key<'a>(&self, key: &'a Arc<SharedKey>) -> &'a Arc<SharedKey> {
        key.ciphering.as_ref().filter(|_| self.opens != self.is_second_step).unwrap_or(key)
    }
}

impl Slot {
    #[inline]
    fn operation<'a>(&'a mut self, own_key: &'a Arc<SharedKey>) -> Option<Operation<'a>> {
        let Self { bytes, start, end, particulars } = self;
        if particulars.refusal.is_some() {
            return None;
        }
        let key = particulars.step_key(own_key);
        let (associated, rest) = bytes[*start..*end].split_at_mut(particulars.associated_len);
        let (message, tag) = if Arc::ptr_eq(key, own_key) {
            rest.split_at_mut(particulars.size.0 as usize)
        } else {
            (&mut rest[particulars.clear_len as usize..], &mut [][..])
        };
        Some(Operation {
            key: &key.key,
            direction: if particulars.opens { Direction::Open } else { Direction::Seal },
            nonce: &particulars.nonce[..key.key.cipher().nonce_len()],
            associated,
            message,
            tag,
            authentic: &mut particulars.authentic,
        })
    }
}

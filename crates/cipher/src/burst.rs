//! Running many operations at once.

use crate::{
    Cipher, Operation, RoccaSPath,
    blocks::Chains,
    mobile::Batches,
    rocca_s::{Job, Pairing},
};

/// Runs a burst of operations, with the same results as [`Operation::run`] on each.
///
/// The burst may mix keys, ciphers, directions and lengths, and may be of any size. Messages of
/// Rocca-S, NEA1, NEA3 and NIA1 to NIA3, and CBC encryptions, share the SIMD lanes with others, so
/// operations finish in no particular order. Nothing is allocated.
pub fn run_all<'a>(operations: impl IntoIterator<Item = Operation<'a>>) {
    RoccaSPath::fastest().run_all(operations);
}

impl RoccaSPath {
    /// As [`run_all`], with Rocca-S on this path.
    pub fn run_all<'a>(self, operations: impl IntoIterator<Item = Operation<'a>>) {
        let mut pairing = Pairing::new(self);
        let (mut batches, mut chains) = (Batches::new(), Chains::new());
        for operation in operations {
            let pass_on =
                |other| chains.take(other).into_iter().for_each(|other| batches.push(other));
            if let Some(job) = pair_or_pass_on(operation, pass_on) {
                pairing.push(job);
            }
        }
        pairing.finish();
        batches.finish();
        chains.finish();
    }
}

/// Only well-formed Rocca-S operations can be paired.
#[inline]
fn pair_or_pass_on<'a>(
    operation: Operation<'a>,
    pass_on: impl FnOnce(Operation<'a>),
) -> Option<Job<'a>> {
    if operation.key.cipher() == Cipher::RoccaS
        && let Ok(key) = operation.key.expose().try_into()
        && let Ok(nonce) = operation.nonce.try_into()
        && operation.tag.len() == Cipher::RoccaS.tag_len()
    {
        let Operation { direction, associated, message, tag, authentic, .. } = operation;
        let tag = tag.try_into().expect("the tag's length was checked");
        return Some(Job { key, direction, nonce, associated, message, tag, authentic });
    }
    pass_on(operation);
    None
}

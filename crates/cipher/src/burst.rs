//! Running many operations at once.

use crate::{
    Cipher, Operation, RoccaSPath,
    mobile::Batches,
    rocca_s::{Job, Pairing},
};

/// Runs a burst of operations, with the same results as [`Operation::run`] on each.
///
/// The burst may mix keys, ciphers, directions and lengths, and may be of any size. Messages of
/// Rocca-S, NEA1, NEA3 and NIA1 to NIA3 share the SIMD lanes with others of like length, so
/// operations finish in no particular order. Nothing is allocated.
pub fn run_all<'a>(operations: impl IntoIterator<Item = Operation<'a>>) {
    RoccaSPath::fastest().run_all(operations);
}

impl RoccaSPath {
    /// As [`run_all`], with Rocca-S on this path.
    pub fn run_all<'a>(self, operations: impl IntoIterator<Item = Operation<'a>>) {
        let mut pairing = Pairing::new(self);
        let mut batches = Batches::new();
        for operation in operations {
            if let Some(job) = pair_or_pass_on(operation, &mut batches) {
                pairing.push(job);
            }
        }
        pairing.finish();
        batches.finish();
    }
}

/// Only well-formed Rocca-S operations can be paired.
#[inline]
fn pair_or_pass_on<'a>(operation: Operation<'a>, others: &mut Batches<'a>) -> Option<Job<'a>> {
    if operation.key.cipher() == Cipher::RoccaS
        && let Ok(key) = operation.key.expose().try_into()
        && let Ok(nonce) = operation.nonce.try_into()
        && operation.tag.len() == Cipher::RoccaS.tag_len()
    {
        let Operation { direction, associated, message, tag, authentic, .. } = operation;
        let tag = tag.try_into().expect("the tag's length was checked");
        return Some(Job { key, direction, nonce, associated, message, tag, authentic });
    }
    others.push(operation);
    None
}

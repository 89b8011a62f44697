//! The public API, as an application uses it.

mod channels;
mod mobile;
mod queues;
mod unauthenticated;

use flexmesh::{Cipher, CoreKind, Picos, Purpose, Runtime};
use strum::VariantArray;

const KEY: [u8; 32] = [9; 32];

fn ciphers(purpose: Purpose) -> impl Iterator<Item = Cipher> {
    Cipher::VARIANTS.iter().copied().filter(move |cipher| cipher.purpose() == purpose)
}

/// Two workers that get every request.
fn workers() -> Runtime {
    Runtime::builder()
        .cores([CoreKind::Cpu, CoreKind::CpuBulk])
        .inline_limit(Picos(0))
        .build()
        .unwrap()
}

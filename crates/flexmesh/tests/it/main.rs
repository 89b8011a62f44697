//! The public API, as an application uses it.

mod channels;
mod queues;

use flexmesh::{CoreKind, Picos, Runtime};

const KEY: [u8; 32] = [9; 32];

/// Two workers that get every request.
fn workers() -> Runtime {
    Runtime::builder()
        .cores([CoreKind::Cpu, CoreKind::CpuBulk])
        .inline_limit(Picos(0))
        .build()
        .unwrap()
}

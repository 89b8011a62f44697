//! Clients that cancel, forge and change keys, on a runtime whose policy and cores keep changing and
//! whose card keeps failing. Every request must end once with the right bytes, in flat memory.
//!
//! `FLEXMESH_SOAK_SECONDS` makes it last, and `FLEXMESH_SOAK_SEED` changes its choices. The seed
//! fixes what each client does, but not how their threads interleave.

#[cfg(all(feature = "rtl", target_os = "linux"))]
mod card;
mod client;
mod keys;
mod memory;
mod rounds;

use flexmesh::{Backend, Cipher, Core, CoreKind::*, Runtime};
use rounds::Soak;

#[test]
fn cpu() {
    let _alone = memory::alone();
    let lists = [&[Cpu][..], &[Cpu, Cpu], &[Cpu, CpuBulk], &[Cpu, Cpu, CpuBulk]];
    let lists = lists.map(|kinds| kinds.iter().map(|&kind| Core::from(kind)).collect());
    let mut soak =
        Soak::new(Runtime::builder().backend(Backend::Cpu), lists.into(), &[Cipher::RoccaS], 60);
    while soak.goes_on(40) {
        soak.round(false);
    }
    soak.finish("cpu");
}

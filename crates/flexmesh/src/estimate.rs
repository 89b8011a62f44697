//! What the runtime knows of its cores' speeds, as a profile for the model.

use flexmesh_model::Profile;

use crate::{Cipher, CoreKind, core_cipher, cost::Cost};

const LARGEST: usize = 1 << 16;
/// A thread counts as dearer than any core of a card, so that it is the first to be parked.
const THREAD_AREA: u32 = 1_000_000;

pub(crate) fn profile(cipher: Cipher, cores: &[CoreKind]) -> Profile {
    match built_in(cipher).filter(|_| cores.iter().any(|kind| kind.on_card().is_some())) {
        Some(card) if cores.iter().all(|kind| kind.on_card().is_some()) => card,
        Some(card) => {
            let mut both = of_threads(cipher, THREAD_AREA);
            both.kinds.extend(card.kinds);
            both
        }
        None => of_threads(cipher, 1),
    }
}

/// That of the card's cores for `cipher`, if there are any. Where they have several algorithms,
/// each has a profile.
pub(crate) fn built_in(cipher: Cipher) -> Option<Profile> {
    let names = [cipher.to_string(), core_cipher(cipher)?.to_string()];
    let profile = names.iter().find_map(|name| Profile::built_in("flexmesh", name).ok());
    let mut profile = profile.expect("each core has a profile");
    profile.cipher = cipher.to_string();
    Some(profile)
}

fn of_threads(cipher: Cipher, area: u32) -> Profile {
    let [least, most] = [0, LARGEST].map(|size| Cost::of(cipher).for_bytes(size).nanos());
    let core = |kind| {
        format!(
            "[[core]]\nname = '{kind}'\narea = {area}\nservice_ns = [[0, {least:?}], [{LARGEST}, {most:?}]]\n"
        )
    };
    let cores = [CoreKind::Cpu, CoreKind::CpuBulk].map(core).concat();
    let text = format!(
        "cipher = '{cipher}'\nmax_request_bytes = {LARGEST}\narea_unit = 'thread'\n{cores}"
    );
    Profile::parse("estimated", &text).expect("it is well formed")
}

//! What the runtime knows of its cores' speeds, as a profile for the model.

use flexmesh_device::interface::CoreCipher;
use flexmesh_model::Profile;

use strum::VariantArray;

use crate::{Cipher, CoreKind, Purpose, core_cipher, cost::Cost};

const LARGEST: usize = 1 << 16;
/// A thread counts as dearer than any core of a card, so that it is the first to be parked.
const THREAD_AREA: u32 = 1_000_000;

pub(crate) fn profile(cipher: Cipher, on_card: Option<CoreCipher>, cores: &[CoreKind]) -> Profile {
    let on_card = on_card.filter(|_| cores.iter().any(|kind| kind.on_card().is_some()));
    let card = on_card.map(|on_card| built_in(on_card, cipher));
    match card {
        Some(card) if cores.iter().all(|kind| kind.on_card().is_some()) => card,
        Some(card) => {
            let mut both = of_threads(cipher, THREAD_AREA);
            both.kinds.extend(card.kinds);
            both
        }
        None => of_threads(cipher, 1),
    }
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

/// A core that has two algorithms has a profile for each.
fn built_in(on_card: CoreCipher, preferred: Cipher) -> Profile {
    let mut ciphers = [preferred].into_iter().chain(Cipher::VARIANTS.iter().copied());
    let cipher = ciphers.find(|&cipher| core_cipher(cipher) == Some(on_card));
    let of_two = cipher.filter(|cipher| cipher.purpose() != Purpose::Authenticated);
    let name = of_two.map_or_else(|| on_card.to_string(), |cipher| cipher.to_string());
    Profile::built_in("flexmesh", &name).expect("each core has a profile")
}

//! NEA0 to NEA3 and NIA0 to NIA3.

use crate::{
    PacketNonce, Purpose, UsageLimit,
    mobile::{
        KEY_LEN, MAC_LEN, Nea, Nia1, Nia3,
        aes::{Nea2, Nia2},
        expand,
        null::{Nea0, Nia0},
        stream::Keyed,
    },
    snow_3g::Snow3g,
    spec::{Expand, Spec},
    zuc::Zuc,
};

macro_rules! vectors {
    ($name:literal) => {
        include_str!(concat!("../../vectors/", $name, ".json"))
    };
}

pub const NEA0: Spec = nea(expand::<Nea0>, vectors!("nea0"));
pub const NEA1: Spec = nea(expand::<Keyed<Nea<Snow3g>>>, vectors!("nea1"));
pub const NEA2: Spec = nea(expand::<Nea2>, vectors!("nea2"));
pub const NEA3: Spec = nea(expand::<Keyed<Nea<Zuc>>>, vectors!("nea3"));
pub const NIA0: Spec = nia(expand::<Nia0>, vectors!("nia0"));
pub const NIA1: Spec = nia(expand::<Keyed<Nia1>>, vectors!("nia1"));
pub const NIA2: Spec = nia(expand::<Nia2>, vectors!("nia2"));
pub const NIA3: Spec = nia(expand::<Keyed<Nia3>>, vectors!("nia3"));

const fn nea(expand: Expand, known_answers: &'static str) -> Spec {
    Spec {
        purpose: Purpose::Ciphering,
        key_lens: &[KEY_LEN],
        nonce_len: PacketNonce::LEN,
        tag_len: 0,
        // The values of COUNT, for one bearer and direction.
        usage_limit: UsageLimit { messages: 1 << 32, bytes: u64::MAX },
        fastest: expand,
        reference: expand,
        known_answers,
    }
}

const fn nia(expand: Expand, known_answers: &'static str) -> Spec {
    Spec { purpose: Purpose::Integrity, tag_len: MAC_LEN, ..nea(expand, known_answers) }
}

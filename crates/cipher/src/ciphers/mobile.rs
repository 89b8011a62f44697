//! NEA0 to NEA3 and NIA0 to NIA3.

use crate::{
    PacketNonce, Purpose, UsageLimit,
    mobile::{
        KEY_LEN, MAC_LEN,
        aes::{Nea2, Nia2},
        expand,
        null::{Nea0, Nia0},
        snow::Nia1,
        stream::Nea,
        zuc::Nia3,
    },
    snow_3g::{Portable, Snow3g},
    spec::{Expand, Spec},
    zuc::Zuc,
};

macro_rules! vectors {
    ($name:literal) => {
        include_str!(concat!("../../vectors/", $name, ".json"))
    };
}

pub const NEA0: Spec = nea(expand::<Nea0>, expand::<Nea0>, vectors!("nea0"));
pub const NEA1: Spec = nea(expand::<Nea<Snow3g>>, expand::<Nea<Portable>>, vectors!("nea1"));
pub const NEA2: Spec = nea(expand::<Nea2<false>>, expand::<Nea2<true>>, vectors!("nea2"));
pub const NEA3: Spec = nea(expand::<Nea<Zuc>>, expand::<Nea<Zuc>>, vectors!("nea3"));
pub const NIA0: Spec = nia(expand::<Nia0>, expand::<Nia0>, vectors!("nia0"));
pub const NIA1: Spec = nia(expand::<Nia1<false>>, expand::<Nia1<true>>, vectors!("nia1"));
pub const NIA2: Spec = nia(expand::<Nia2>, expand::<Nia2>, vectors!("nia2"));
pub const NIA3: Spec = nia(expand::<Nia3<false>>, expand::<Nia3<true>>, vectors!("nia3"));

const fn nea(fastest: Expand, reference: Expand, known_answers: &'static str) -> Spec {
    Spec {
        purpose: Purpose::Ciphering,
        key_lens: &[KEY_LEN],
        nonce_len: PacketNonce::LEN,
        tag_len: 0,
        // The values of COUNT, for one bearer and direction.
        usage_limit: UsageLimit { messages: 1 << 32, bytes: u64::MAX },
        fastest,
        reference,
        known_answers,
    }
}

const fn nia(fastest: Expand, reference: Expand, known_answers: &'static str) -> Spec {
    Spec { purpose: Purpose::Integrity, tag_len: MAC_LEN, ..nea(fastest, reference, known_answers) }
}

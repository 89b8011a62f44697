//! A host that writes the rings itself.

use flexmesh_device::{
    Memory,
    interface::{Completion, CoreCipher, Descriptor, Status, limit, register},
};
use flexmesh_emulator::{Card, Link};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::host::cores;

const ADDRESS: u64 = 0xffff_f000;
const MAPPED: usize = 1 << 20;
/// Its second half is not mapped.
const WINDOW: u32 = 2 << 20;
const COMPLETIONS: usize = 4096;
const ENTRIES: usize = 16;

const GOOD: Descriptor = Descriptor {
    frame: 8192,
    message_bits: 800,
    associated_bytes: 7,
    key: 9,
    slot: 1,
    cipher: CoreCipher::RoccaS as u8,
    opens: 0,
    variant: 0,
    nonce_bytes: 16,
    tag_bytes: 32,
    second_key: 0,
    second_variant: 0,
    cipher_offset: 0,
    reserved: 0,
};

struct RawHost {
    card: Card,
    memory: Memory,
    submitted: u32,
}

impl RawHost {
    fn new() -> Self {
        let mut card = Card::new(&cores(CoreCipher::RoccaS, "M,L,L"), Link::default()).unwrap();
        let memory = Memory::anonymous(ADDRESS, MAPPED).unwrap();
        card.map(memory.clone());
        let mut host = Self { card, memory, submitted: 0 };
        host.restart();
        host.load_key();
        host
    }

    fn restart(&mut self) {
        self.card.reset();
        while self.card.read(register::READY) == 0 {}
        self.memory.wipe(0, MAPPED);
        self.submitted = 0;
        self.card.write(register::WINDOW_LOW, ADDRESS as u32);
        self.card.write(register::WINDOW_BYTES, WINDOW);
        self.card.write(register::COMPLETION_RING, COMPLETIONS as u32);
        self.card.write(register::RING_ENTRIES, ENTRIES as u32);
    }

    fn load_key(&mut self) {
        (0..8).for_each(|_| self.card.write(register::KEY_DATA, 0x5ec2_e75e));
        self.card.write(register::KEY_COMMIT, 32 << 16 | u32::from(GOOD.key));
    }

    fn status_of(&mut self, descriptor: Descriptor) -> Status {
        let offset = self.submitted as usize % ENTRIES * 32;
        self.memory.write(offset, &descriptor.to_bytes());
        self.submitted += 1;
        self.card.write(register::DOORBELL, self.submitted);
        while !self.card.is_idle() {
            self.card.run(1000);
        }
        let mut bytes = [0; 32];
        self.memory.read(COMPLETIONS + offset, &mut bytes);
        let completion = Completion::checked(&bytes).unwrap();
        assert_eq!((completion.request + 1, completion.position), (self.submitted, self.submitted));
        Status::from_repr(completion.status as u8).unwrap()
    }
}

#[test]
fn bad_descriptor_fails_with_its_status_and_the_card_carries_on() {
    let mut host = RawHost::new();
    let most = limit::REQUEST_BYTES;
    for (descriptor, status) in [
        (Descriptor { message_bits: 8 * (most - 7) + 1, ..GOOD }, Status::BadLength),
        (Descriptor { message_bits: u32::MAX, ..GOOD }, Status::BadLength),
        (Descriptor { associated_bytes: u32::MAX, ..GOOD }, Status::BadLength),
        (Descriptor { tag_bytes: 33, ..GOOD }, Status::BadLength),
        (Descriptor { cipher_offset: 1, ..GOOD }, Status::BadLength),
        (Descriptor { slot: 3, ..GOOD }, Status::BadSlot),
        (Descriptor { slot: 3, cipher: 0, ..GOOD }, Status::BadSlot),
        (Descriptor { slot: limit::ANY_SLOT as u8, ..GOOD }, Status::BadSlot),
        (Descriptor { slot: 17, ..GOOD }, Status::BadSlot),
        (Descriptor { cipher: CoreCipher::AesGcm as u8, ..GOOD }, Status::BadSlot),
        (Descriptor { key: 8, ..GOOD }, Status::BadKey),
        (Descriptor { key: 256 + 9, ..GOOD }, Status::BadKey),
        (Descriptor { frame: 8193, ..GOOD }, Status::BadAddress),
        (Descriptor { frame: WINDOW - 6 * 32, ..GOOD }, Status::BadAddress),
        (Descriptor { frame: !31, ..GOOD }, Status::BadAddress),
        (Descriptor { frame: WINDOW - 7 * 32, ..GOOD }, Status::DmaError),
        // Only the tag's write falls outside the mapping.
        (Descriptor { frame: MAPPED as u32 - 6 * 32, ..GOOD }, Status::DmaError),
        (Descriptor { nonce_bytes: 12, ..GOOD }, Status::Refused),
        (Descriptor { message_bits: 801, ..GOOD }, Status::Refused),
    ] {
        assert_eq!(host.status_of(descriptor), status, "{descriptor:?}");
        assert_eq!(host.status_of(GOOD), Status::Done, "after {descriptor:?}");
    }
}

#[test]
fn every_damaged_descriptor_gets_one_completion() {
    let (mut host, mut random) = (RawHost::new(), ChaCha8Rng::seed_from_u64(1));
    let mut statuses = Vec::new();
    for _ in 0..300 {
        let mut bytes = GOOD.to_bytes();
        for _ in 0..2 {
            bytes[random.random_range(0..21)] ^= 1 << random.random_range(0..8);
        }
        let descriptor = Descriptor::from_bytes(&bytes);
        // The rings are the host's own to protect.
        statuses.push(host.status_of(Descriptor { frame: descriptor.frame | 8192, ..descriptor }) as u8);
    }
    assert!((1..=6).all(|status| statuses.contains(&status)));
}

#[test]
fn key_cannot_be_read_and_is_gone_after_a_wipe_or_a_reset() {
    let mut host = RawHost::new();
    assert_eq!(host.status_of(GOOD), Status::Done);
    host.card.write(register::KEY_DATA, 0x5ec2_e75e);
    assert!(
        (0..limit::REGISTER_BYTES).step_by(4).all(|offset| host.card.read(offset) != 0x5ec2_e75e)
    );
    host.card.write(register::KEY_COMMIT, GOOD.key.into());
    assert_eq!(host.status_of(GOOD), Status::BadKey);
    host.load_key();
    assert_eq!(host.status_of(GOOD), Status::Done);
    host.restart();
    assert_eq!(host.status_of(GOOD), Status::BadKey);
}

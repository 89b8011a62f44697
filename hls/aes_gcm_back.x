// The back of an AES-GCM core: it adds the keystream to each slot, hashes it, and answers.

import aes;
import aes_gcm_slot;
import ghash;
import logic;
import stream;

type Block = aes::Block;
type Kind = stream::Kind;
type Slot = aes_gcm_slot::Slot;
type Work = aes_gcm_slot::Work;

pub struct Back {
    // The slots here have the keystream added to their data.
    hashing: Slot,
    answering: Slot,
    // What GHASH takes for `hashing`, and how far it has got.
    block: Block,
    step: u4,
    hash: ghash::Hash,
    associated_bytes: uN[61],
    message_bytes: u36,
    // The data of the slot before `answering`.
    lower: Block,
}

// Takes the slot that leaves the AES pipeline.
pub fn accept(b: Back, slot: Slot, keystream: Block) -> Back {
    let (is_associated, is_message) = (slot.work == Work::ASSOCIATED, slot.work == Work::MESSAGE);
    let bytes = logic::gate(slot.allowed, aes_gcm_slot::block_bytes(slot.bit_count, slot.upper));
    let keystream_bytes = if is_message { bytes } else { u5:16 };
    let sealed_bytes = logic::gate(is_message && !slot.opening, bytes);
    let associated_bytes = logic::gate(!slot.first, b.associated_bytes);
    let message_bytes = logic::gate(!slot.first, b.message_bytes);
    let lengths = (associated_bytes ++ u3:0) ++ (message_bytes ++ u3:0) as u64;
    let ciphertext = slot.data ^ (keystream & aes_gcm_slot::byte_mask(sealed_bytes));
    let data = slot.data ^ (keystream & aes_gcm_slot::byte_mask(keystream_bytes));
    Back {
        hashing: Slot { data, ..slot },
        block: if slot.work == Work::FINISH { logic::swap_bytes(lengths) } else { ciphertext },
        associated_bytes: associated_bytes + logic::gate(is_associated, bytes) as uN[61],
        message_bytes: message_bytes + logic::gate(is_message, bytes) as u36,
        ..b
    }
}

// One cycle.
pub fn cycle<STEPS: u32>(b: Back) -> Back {
    let slot = b.hashing;
    let busy = slot.work != Work::NONE;
    let step = logic::gate(STEPS > u32:1, b.step);
    let done = step == (STEPS - u32:1) as u4;
    let replaces_key = aes_gcm_slot::replaces_key(slot.work);
    // An empty beat adds no block to the hash.
    let absorbs = busy && (replaces_key || slot.bit_count != stream::BitCount:0);
    let hash = if absorbs {
        ghash::absorb<STEPS>(b.hash, b.block, slot.first, step)
    } else {
        b.hash
    };
    Back {
        hashing: Slot { work: if done { Work::NONE } else { slot.work }, ..slot },
        answering: Slot { work: if done { slot.work } else { Work::NONE }, ..slot },
        step: logic::gate(busy && !done, step + u4:1),
        hash: if replaces_key { ghash::with_key(hash, slot.data) } else { hash },
        lower: if b.answering.work != Work::NONE { b.answering.data } else { b.lower },
        ..b
    }
}

// A response, and whether it is due.
pub fn response(b: Back) -> (bool, stream::Response) {
    let slot = b.answering;
    let is_message = slot.work == Work::MESSAGE;
    let finishes = slot.work == Work::FINISH;
    let ends_beat = slot.upper || !aes_gcm_slot::has_two_blocks(slot.bit_count);
    let gives_tag = finishes && slot.allowed && !slot.opening;
    // When opening, the data holds the tag to check as well, so the right one leaves zero.
    let tag = slot.data ^ ghash::digest(b.hash);
    let kind = if is_message {
        Kind::MESSAGE
    } else if !finishes {
        Kind::KEY_DESTROYED
    } else if gives_tag {
        Kind::TAG
    } else if slot.allowed && tag == Block:0 {
        Kind::PASS
    } else {
        Kind::FAIL
    };
    let is_pair = is_message && slot.upper;
    let low = logic::gate(is_pair, b.lower) | logic::gate(is_message && !slot.upper, slot.data) |
              logic::gate(gives_tag, tag);
    let response = stream::Response {
        kind,
        context: slot.context,
        bit_count: logic::gate(is_message || gives_tag, slot.bit_count),
        data: logic::gate(is_pair, slot.data) ++ low,
    };
    ((is_message && ends_beat) || finishes || slot.work == Work::DESTROY, response)
}

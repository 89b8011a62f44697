//! After a reset, or the destruction of a key, the whole simulated core, RAMs included, is the
//! same whichever secrets it held.

use flexmesh_emulator::{Command, Kind, Op};

use super::{SWEEP_CYCLES, contexts, in_context, in_turns};
use crate::{
    bench::{Bench, block_benches, seeded},
    request::{DIRECTIONS, Request, bytes},
};

/// A request in every context. Only those of `secret` contexts depend on the seed.
fn requests(bench: &Bench, seed: u64, is_secret: impl Fn(u8) -> bool) -> Vec<Command> {
    let list = |context: u8| {
        let random =
            &mut seeded(u64::from(context) + if is_secret(context) { seed << 8 } else { 0 });
        let lengths = bench.cipher.key_lens();
        let key = bytes(random, lengths[usize::from(context) % lengths.len()]);
        let direction = DIRECTIONS[usize::from(context / 2 % 2)];
        let request = Request::of_blocks(random, bench.cipher, &key, direction, 9);
        in_context(context, request.key_and_commands())
    };
    in_turns(&(0..contexts(bench)).map(list).collect::<Vec<_>>())
}

#[track_caller]
fn assert_wipes(
    bench: &mut Bench,
    is_secret: impl Fn(u8) -> bool,
    cycles: usize,
    wipe: impl Fn(&mut Bench),
) {
    let [[one_before, one_after], [other_before, other_after]] = [1, 2].map(|seed| {
        bench.core.reset();
        bench.run_partly(&requests(bench, seed, &is_secret), SWEEP_CYCLES + cycles);
        let before = bench.core.snapshot();
        wipe(bench);
        [before, bench.core.snapshot()]
    });
    assert!(one_before != other_before, "the snapshots do not show the secrets");
    assert!(one_after == other_after, "{} keeps a secret of cycle {cycles}", bench.listing.top);
}

/// Stops as soon as the core answers, since that is when it claims that the key is gone.
fn destroy_key(bench: &mut Bench, context: u8) {
    let mut offer = Some(Command { context, ..Command::new(Op::DestroyKey, &[]) });
    let mut is_offered = false;
    for _ in 0..5000 {
        // A cycle without `ready` shows each response before it is taken.
        let cycle = bench.core.cycle(offer, is_offered);
        offer.take_if(|_| cycle.took_command);
        let response = cycle.response.filter(|_| !is_offered);
        if response.is_some_and(|r| r.kind == Kind::KeyDestroyed && r.context == context) {
            return;
        }
        is_offered = response.is_some();
    }
    panic!("{} does not answer", bench.listing.top);
}

/// From the first key's arrival until the last context is well under way.
fn moments(bench: &Bench) -> impl Iterator<Item = usize> + use<> {
    (2..bench.listing.units * 250 + 500).step_by(31 * bench.listing.units)
}

#[test]
fn reset_clears_every_secret_before_the_core_takes_a_command() {
    for mut bench in block_benches() {
        for cycles in moments(&bench) {
            assert_wipes(
                &mut bench,
                |_| true,
                cycles,
                |bench| {
                    bench.core.reset();
                    let harmless = Some(Command::new(Op::Associated, &[]));
                    let waited =
                        (0..1000).position(|_| bench.core.cycle(harmless, true).took_command);
                    assert_eq!(waited, Some(SWEEP_CYCLES));
                },
            );
        }
    }
}

#[test]
fn destroying_a_key_clears_its_secrets_while_the_other_contexts_work() {
    for mut bench in block_benches() {
        for cycles in moments(&bench) {
            // The keys arrive in order, at most 60 cycles apart.
            let secret = (cycles / 60).min(cycles % usize::from(contexts(&bench))) as u8;
            let wipe = |bench: &mut Bench| destroy_key(bench, secret);
            assert_wipes(&mut bench, |context| context == secret, cycles, wipe);
        }
    }
}

//! What a request costs the host's CPU: to cipher it, or to have a card do so.

use std::time::Instant;

use flexmesh::{Bytes, Order, Runtime};
use itertools::Itertools;

use super::{Curve, KEY};
use crate::{any_key::AnyKey, backend_args::Target, session::Session};

const SIZES: [u64; 6] = [0, 64, 256, 1024, 4096, 16_384];
const BURST: usize = 32;
const ROUNDS: usize = 3;

pub struct Costs {
    pub submitting: Curve,
    ciphering: Curve,
}

pub fn measure(card: &Target) -> anyhow::Result<Costs> {
    let on_caller = Runtime::builder().crossover(Bytes(u64::MAX));
    Ok(Costs {
        submitting: costs(card, card.start()?)?,
        ciphering: costs(card, Target::cpu(card.cipher).start_with(on_caller)?)?,
    })
}

impl Costs {
    /// The least measured size from which submitting always costs less, if there is one.
    pub fn crossover(&self) -> Option<Bytes> {
        let from_largest = self.submitting.iter().zip(&self.ciphering).rev();
        from_largest.take_while(|(card, cpu)| card.1 < cpu.1).last().map(|(card, _)| card.0)
    }
}

/// The caller's time in `submit` and `poll`, and the driver's, but no time spent waiting.
fn costs(target: &Target, mut session: Session) -> anyhow::Result<Curve> {
    let runtime = session.runtime.clone();
    let cipher = target.cipher;
    let key = AnyKey::new(&runtime, cipher, &KEY[..cipher.key_len()])?;
    let driver_time = || runtime.stats().card.map_or(0, |card| card.host_time.0);
    let mut queue = runtime.queue(BURST, Order::Any);
    let mut round = |size| {
        let payload = vec![0x5a; size as usize];
        let mut burst =
            (0..BURST).map(|_| key.seal_numbered(cipher, 0, runtime.buffer(&payload))).collect();
        let (mut done, before) = (Vec::with_capacity(BURST), driver_time());
        let finished = runtime.stats().finished + BURST as u64;
        let submitting = timed(|| queue.submit(&mut burst));
        while runtime.stats().finished < finished {
            session.look_away();
        }
        let collecting = timed(|| queue.poll(&mut done));
        session.check_card()?;
        done.into_iter().try_for_each(|completion| completion.result.map(drop))?;
        anyhow::Ok((submitting + collecting + driver_time() - before) as f64 / BURST as f64)
    };
    let least = |size| {
        let least = (0..ROUNDS).map(|_| round(size)).fold_ok(f64::INFINITY, f64::min)?;
        Ok((Bytes(size), least))
    };
    let curve = SIZES.into_iter().map(least).collect();
    session.close();
    curve
}

fn timed(work: impl FnOnce() -> usize) -> u64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crossover_is_where_the_card_stays_cheaper_or_never() {
        let curve =
            |times: [f64; 4]| [0, 64, 256, 1024].map(Bytes).into_iter().zip(times).collect();
        let crossover = |card| {
            Costs { submitting: curve(card), ciphering: curve([10.0, 20.0, 40.0, 80.0]) }
                .crossover()
        };
        assert_eq!(crossover([9.0, 21.0, 39.0, 79.0]), Some(Bytes(256)));
        assert_eq!(crossover([1.0, 1.0, 1.0, 1.0]), Some(Bytes(0)));
        assert_eq!(crossover([1.0, 1.0, 1.0, 81.0]), None);
    }
}

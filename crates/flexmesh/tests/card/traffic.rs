//! Steady senders on a stepped card.

use flexmesh::{Nanos, Order, Request, Runtime, Stepper};

pub enum Pace {
    /// Keeps this many requests outstanding.
    Flood(usize),
    /// Sends one after each of this many nanoseconds.
    Every(u64),
}

pub struct Sender<'a> {
    pub pace: Pace,
    pub request: &'a dyn Fn() -> Request,
}

/// For each sender, the sorted nanoseconds of the requests that finished within `time`.
pub fn run(
    runtime: &Runtime,
    stepper: &mut Stepper,
    senders: &[Sender],
    time: Nanos,
) -> Vec<Vec<u64>> {
    let (start, mut queue) = (runtime.now(), runtime.queue(1 << 16, Order::Any));
    let (mut sent, mut done) = (vec![0; senders.len()], Vec::new());
    let mut latencies = vec![Vec::new(); senders.len()];
    while runtime.now() < start + time {
        let now = runtime.now();
        for (number, Sender { pace, request }) in senders.iter().enumerate() {
            let due = match *pace {
                Pace::Flood(outstanding) => latencies[number].len() + outstanding,
                Pace::Every(gap) => ((now - start).0 / gap) as usize,
            };
            let token = now.0 << 8 | number as u64;
            let mut burst = (sent[number]..due).map(|_| request().with_token(token)).collect();
            sent[number] += queue.submit(&mut burst);
        }
        stepper.step(now + Nanos(200));
        queue.poll(&mut done);
        for done in done.drain(..) {
            done.result.unwrap();
            latencies[done.token as u8 as usize].push(done.service.finish.0 - (done.token >> 8));
        }
    }
    latencies.iter_mut().for_each(|latencies| latencies.sort_unstable());
    latencies
}

pub fn p99(sorted: &[u64]) -> u64 {
    sorted[(99 * sorted.len()).div_ceil(100) - 1]
}

//! A runtime, driven from the command's own thread.

use std::thread;

use anyhow::bail;
use flexmesh::{Completion, Core, Nanos, Order, Queue, Request, Runtime, Stats, Stepper};

/// Of simulated time.
const STRIDE: Nanos = Nanos(1_000_000);

pub struct Session {
    pub runtime: Runtime,
    /// Present if the card is simulated.
    stepper: Option<Stepper>,
}

impl From<Runtime> for Session {
    fn from(runtime: Runtime) -> Self {
        Self { runtime, stepper: None }
    }
}

impl From<(Runtime, Stepper)> for Session {
    fn from((runtime, stepper): (Runtime, Stepper)) -> Self {
        Self { runtime, stepper: Some(stepper) }
    }
}

impl Session {
    pub fn cores(&self) -> Vec<Core> {
        self.runtime.stats().cores.iter().map(|core| core.core()).collect()
    }

    /// Lets time pass, but not beyond `until`, nor for long while `queue` has requests outstanding.
    pub fn pass_time(&mut self, queue: &Queue, until: Nanos) {
        /// A sleep may overshoot by about this much, so the last of a pause is spent awake.
        const OVERSLEEP: Nanos = Nanos(500_000);
        if let Some(stepper) = &mut self.stepper {
            return stepper.step(until);
        }
        match until.0.saturating_sub((self.runtime.now() + OVERSLEEP).0) {
            pause @ 1.. if queue.outstanding() == 0 => {
                thread::sleep(std::time::Duration::from_nanos(pause))
            }
            _ => thread::yield_now(),
        }
    }

    /// Lets a card work on while the host looks away, so that results come back as one batch.
    pub fn look_away(&mut self) {
        match &mut self.stepper {
            Some(stepper) => stepper.run_unattended(self.runtime.now() + STRIDE),
            None => thread::yield_now(),
        }
    }

    /// Waits until at least one of the requests that `queue` has outstanding is in `done`.
    pub fn wait(&mut self, queue: &mut Queue, done: &mut Vec<Completion>) {
        let Some(stepper) = &mut self.stepper else {
            pollster::block_on(queue.wait(done));
            return;
        };
        while queue.outstanding() > 0 && queue.poll(done) == 0 {
            stepper.step(self.runtime.now() + STRIDE);
        }
    }

    /// Serves a burst, and gives its completions in the order of their tokens.
    pub fn serve(&mut self, mut burst: Vec<Request>) -> Vec<Completion> {
        let (mut queue, mut done) = (self.runtime.queue(burst.len(), Order::Any), Vec::new());
        queue.submit(&mut burst);
        while queue.outstanding() > 0 {
            self.wait(&mut queue, &mut done);
        }
        done.sort_by_key(|completion| completion.token);
        done
    }

    /// Fails if the card has.
    pub fn check_card(&self) -> anyhow::Result<()> {
        match self.runtime.stats().card.and_then(|card| card.failure) {
            Some(cause) => bail!("the card failed: {cause}"),
            None => Ok(()),
        }
    }

    /// Shuts down, which resets a card and reads its counters a last time.
    pub fn close(self) -> Stats {
        drop(self.stepper);
        pollster::block_on(self.runtime.shutdown());
        self.runtime.stats()
    }
}

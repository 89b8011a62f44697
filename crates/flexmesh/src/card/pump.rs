//! Moves requests from the engine to the driver and back, and resets a card that fails.

use std::time::Instant;

use flexmesh_device::{Counters, Driver, SlotCounters};
use flexmesh_types::Nanos;

use super::{CardTask, Desk};

/// A card that fails this often with no success between is given up. A second wait for a stuck
/// card is all that the requests behind it should have to sit through.
const FAILURES_IN_A_ROW: u32 = 2;

pub(crate) struct Pump {
    pub desk: Desk,
    pub driver: Driver<CardTask>,
    failures_in_a_row: u32,
    counted: (Nanos, Counters),
}

impl Pump {
    pub fn new(desk: Desk, driver: Driver<CardTask>) -> Self {
        let mut pump = Self { desk, driver, failures_in_a_row: 0, counted: Default::default() };
        pump.read_counters();
        pump
    }

    /// Collects what has ended and submits what is new, without waiting. Says whether there was any.
    pub fn turn(&mut self) -> bool {
        if self.desk.stats.is_lost {
            return self.desk.serve_without_card();
        }
        let began = Instant::now();
        match self.driver.poll(|task, ending| self.desk.take_back(task, ending)) {
            Ok(()) if self.desk.has_ended() => self.failures_in_a_row = 0,
            Ok(()) if self.desk.bell.is_rung() => {}
            Ok(()) => return false,
            Err(error) => self.recover(&error),
        }
        self.exchange_and_submit();
        self.desk.stats.host_time += Nanos(began.elapsed().as_nanos() as u64);
        true
    }

    /// Wipes dropped keys and brings the statistics up to date. Says whether the card holds keys.
    pub fn tidy(&mut self) -> bool {
        if self.desk.stats.is_lost {
            return false;
        }
        let holds_keys = self.driver.wipe_dropped_keys();
        let busy = self.read_counters();
        self.desk.engine.lock().cores.add_card_busy(&busy);
        self.exchange_and_submit();
        holds_keys
    }

    /// Fails what the card has, and never uses it again.
    pub fn lose(&mut self, cause: String) {
        tracing::error!(cause, "the card is lost");
        self.driver.give_up(|task, ending| self.desk.take_back(task, ending));
        self.desk.stats.is_lost = true;
        self.desk.stats.failure.get_or_insert(cause);
    }

    /// Brings the engine's clock up to that of a simulated card.
    #[inline]
    pub fn now(&self) -> Nanos {
        self.desk.engine.set_time(self.driver.bus());
        self.desk.engine.now()
    }

    #[cold]
    fn recover(&mut self, error: &flexmesh_device::Error) {
        self.desk.stats.failure = Some(error.to_string());
        self.failures_in_a_row += 1;
        if self.failures_in_a_row >= FAILURES_IN_A_ROW {
            return self.lose(error.to_string());
        }
        tracing::warn!(%error, "resetting the card");
        // Its requests fail first, since a reset may take long.
        self.exchange_and_submit();
        match self.driver.reset() {
            Ok(()) => {
                self.desk.stats.resets += 1;
                self.read_counters();
            }
            Err(error) => self.lose(error.to_string()),
        }
    }

    fn exchange_and_submit(&mut self) {
        self.desk.engine.set_time(self.driver.bus());
        self.desk.stats.key_loads = self.driver.key_loads();
        self.desk.exchange();
        while let Some(task) = self.desk.backlog.pop_front() {
            let slot = task.slot;
            if let Err(task) = self.driver.submit(task, slot) {
                self.desk.backlog.push_front(task);
                break;
            }
        }
        self.driver.ring();
    }

    /// How long each slot's core has been busy since the last reading.
    fn read_counters(&mut self) -> Vec<Nanos> {
        // The next poll or wait meets a failed bus too.
        let Ok(counters) = self.driver.counters() else { return Vec::new() };
        let now = self.now();
        let (then, before) = std::mem::replace(&mut self.counted, (now, counters));
        let counters = &self.counted.1;
        let cycles = counters.cycles.saturating_sub(before.cycles).max(1);
        let busy = |(new, old): (&SlotCounters, &SlotCounters)| {
            let busy = new.busy_cycles.saturating_sub(old.busy_cycles).min(cycles);
            Nanos(((now - then).0 as f64 * busy as f64 / cycles as f64) as u64)
        };
        counters.slots.iter().zip(&before.slots).map(busy).collect()
    }
}

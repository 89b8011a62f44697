//! Moves requests from the engine to the driver and back, and resets a card that fails.

use std::time::Instant;

use flexmesh_device::{Counters, Driver, SlotCounters};
use flexmesh_types::{Bytes, Nanos};

use super::{CardTask, Desk, Order};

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
        // The reset's sweep has kept the cores busy, for no request.
        pump.count_from_here();
        pump
    }

    /// Collects what has ended and submits what is new, without waiting. Says whether there was any.
    pub fn turn(&mut self) -> bool {
        if self.desk.stats.is_lost {
            return self.desk.serve_without_card();
        }
        if self.desk.alarm.is_some_and(|alarm| self.now() >= alarm) {
            self.report();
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

    /// Gives the card's counts to the statistics and the orchestrator.
    pub fn report(&mut self) {
        if self.desk.stats.is_lost {
            return;
        }
        self.read_counters();
        let now = self.now();
        self.desk.engine.lock().wake_adapter(now);
        self.exchange_and_submit();
    }

    /// Fails what the card has, and never uses it again.
    pub fn lose(&mut self, cause: String) {
        tracing::error!(cause, "the card is lost");
        self.driver.give_up(|task, ending| self.desk.take_back(task, ending));
        self.desk.stats.is_lost = true;
        self.desk.stats.failure.get_or_insert(cause);
    }

    /// How long it may wait, up to `at_most`, before the orchestrator wants a turn.
    #[inline]
    pub fn until_alarm(&self, at_most: Nanos) -> Nanos {
        let left = |alarm: Nanos| Nanos(alarm.0.saturating_sub(self.now().0));
        self.desk.alarm.map_or(at_most, |alarm| left(alarm).min(at_most))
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
                self.count_from_here();
            }
            Err(error) => self.lose(error.to_string()),
        }
    }

    fn exchange_and_submit(&mut self) {
        self.desk.engine.set_time(self.driver.bus());
        self.desk.stats.key_loads = self.driver.key_loads();
        self.desk.exchange();
        for order in std::mem::take(&mut self.desk.orders) {
            match order {
                Order::Schedule(schedule) => self.driver.set_schedule(schedule),
                Order::Load(slot, core) => {
                    if let Err(error) = self.driver.load_core(slot, core) {
                        return self.lose(error.to_string());
                    }
                }
            }
        }
        while let Some(task) = self.desk.backlog.pop_front() {
            let slot = task.slot();
            if let Err(task) = self.driver.submit(task, slot) {
                self.desk.backlog.push_front(task);
                break;
            }
        }
        self.driver.ring();
    }

    fn count_from_here(&mut self) {
        let counters = self.driver.counters().unwrap_or_default();
        self.counted = (self.now(), counters);
    }

    /// Tells the engine what the card has counted since the last reading.
    fn read_counters(&mut self) {
        // The next poll or wait meets a failed bus too.
        let Ok(counters) = self.driver.counters() else { return };
        let now = self.now();
        let (then, before) = std::mem::replace(&mut self.counted, (now, counters));
        let counters = &self.counted.1;
        let cycles = counters.cycles.saturating_sub(before.cycles).max(1);
        let busy = |(new, old): (&SlotCounters, &SlotCounters)| {
            let busy = new.busy_cycles.saturating_sub(old.busy_cycles).min(cycles);
            Nanos(((now - then).0 as f64 * busy as f64 / cycles as f64) as u64)
        };
        let unused = SlotCounters::default();
        let earlier = before.slots.iter().chain(std::iter::repeat(&unused));
        let slots = counters.slots.iter().zip(earlier);
        for (new, old) in slots.clone() {
            self.desk.stats.key_switches +=
                u64::from(new.key_switches.wrapping_sub(old.key_switches));
        }
        let busy: Vec<_> = slots.map(busy).collect();

        let mut state = self.desk.engine.lock();
        state.cores.add_card_busy(&busy);
        // The card schedules only where there is one cipher.
        let counted = &mut state.counted[0];
        counted.bytes += Bytes(counters.scheduled_bytes.0.saturating_sub(before.scheduled_bytes.0));
        for (sum, (new, old)) in
            counted.rank_bins.iter_mut().zip(counters.rank_bins.iter().zip(before.rank_bins))
        {
            *sum += u64::from(new.wrapping_sub(old));
        }
    }
}

//! Moves requests from the engine to the driver, and back.

use std::{collections::VecDeque, sync::Arc, task::Waker, time::Instant};

use flexmesh_device::{Counters, Driver, Ending, interface::Status};
use flexmesh_types::Nanos;

use super::{Bell, CardTask};
use crate::{CardStats, Error, Request, Service, engine::Engine};

/// A card that fails this often with no success between is given up. A second wait for a stuck
/// card is all that the requests behind it should have to sit through.
const FAILURES_IN_A_ROW: u32 = 2;

pub(crate) struct Pump {
    pub engine: Arc<Engine>,
    pub driver: Driver<CardTask>,
    pub bell: Arc<Bell>,
    /// Committed to a core, and waiting for room in the driver.
    backlog: VecDeque<CardTask>,
    /// Each with whether the card served it.
    ended: Vec<(CardTask, bool)>,
    batch: Vec<Request>,
    wakers: Vec<Waker>,
    stats: CardStats,
    failures_in_a_row: u32,
    counted: (Nanos, Counters),
    pub is_drained: bool,
}

impl Pump {
    pub fn new(engine: Arc<Engine>, driver: Driver<CardTask>, bell: Arc<Bell>) -> Self {
        let mut pump = Self {
            engine,
            driver,
            bell,
            backlog: VecDeque::new(),
            ended: Vec::new(),
            batch: Vec::new(),
            wakers: Vec::new(),
            stats: CardStats::default(),
            failures_in_a_row: 0,
            counted: Default::default(),
            is_drained: false,
        };
        pump.read_counters();
        pump
    }

    /// Collects what has ended and submits what is new, without waiting. Says whether there was any.
    pub fn turn(&mut self) -> bool {
        let began = Instant::now();
        let polled =
            self.driver.poll(|task, ending| self.ended.push((settled(task, ending), true)));
        if !self.bell.take() && self.ended.is_empty() && polled.is_ok() {
            return false;
        }
        match polled {
            Ok(()) if self.ended.is_empty() => {}
            Ok(()) => self.failures_in_a_row = 0,
            Err(error) => self.recover(&error),
        }
        self.exchange();
        self.submit();
        self.stats.host_time += Nanos(began.elapsed().as_nanos() as u64);
        true
    }

    /// Wipes dropped keys and brings the statistics up to date. Says whether the card holds keys.
    pub fn tidy(&mut self) -> bool {
        if self.stats.is_lost {
            return false;
        }
        let holds_keys = self.driver.wipe_dropped_keys();
        let busy = self.read_counters();
        self.engine.lock().cores.add_card_busy(&busy);
        self.exchange();
        self.submit();
        holds_keys
    }

    /// Fails what the card has, and never uses it again.
    pub fn lose(&mut self, cause: String) {
        tracing::error!(cause, "the card is lost");
        self.driver.give_up(|task, ending| self.ended.push((settled(task, ending), true)));
        self.stats.is_lost = true;
        self.stats.failure.get_or_insert(cause);
        self.bell.ring();
    }

    #[cold]
    fn recover(&mut self, error: &flexmesh_device::Error) {
        self.stats.failure = Some(error.to_string());
        self.failures_in_a_row += 1;
        if self.failures_in_a_row >= FAILURES_IN_A_ROW {
            return self.lose(error.to_string());
        }
        tracing::warn!(%error, "resetting the card");
        // Its requests fail first, since a reset may take long.
        self.exchange();
        match self.driver.reset() {
            Ok(()) => {
                self.stats.resets += 1;
                self.counted.1 = Counters::default();
                self.read_counters();
            }
            Err(error) => self.lose(error.to_string()),
        }
    }

    /// Hands the ended requests to the engine, and takes those that it has committed.
    fn exchange(&mut self) {
        self.engine.set_time(self.driver.bus());
        self.stats.key_loads = self.driver.key_loads();
        let mut state = self.engine.lock();
        let finish = self.engine.now();
        let mut ended = self.ended.drain(..).peekable();
        while let Some((CardTask { request, core, committed, .. }, on_card)) = ended.next() {
            self.batch.push(request);
            let is_alike = |(next, too): &(CardTask, bool)| {
                (next.core, next.committed, *too) == (core, committed, on_card)
            };
            if !ended.peek().is_some_and(is_alike) {
                let service = Service { core: on_card.then_some(core), start: committed, finish };
                state.retire(Some(core.into()), &mut self.batch, service, &mut self.wakers);
            }
        }
        state.refill(finish);
        state.exchange_with_card(&mut self.backlog, &self.stats);
        self.is_drained = state.is_drained();
        drop(state);
        self.wakers.drain(..).for_each(Waker::wake);
    }

    fn submit(&mut self) {
        if self.stats.is_lost {
            return self.serve_without_card();
        }
        while let Some(task) = self.backlog.pop_front() {
            let slot = task.slot;
            if let Err(task) = self.driver.submit(task, slot) {
                self.backlog.push_front(task);
                break;
            }
        }
        self.driver.ring();
    }

    /// The card never had these requests, so the CPU may serve them.
    #[cold]
    fn serve_without_card(&mut self) {
        for mut task in self.backlog.drain(..) {
            if !self.engine.settings.cpu_fallback {
                task.request.refuse(Error::CardFailed);
            }
            self.engine.execute(std::slice::from_mut(&mut task.request));
            self.ended.push((task, false));
        }
    }

    /// How long each slot's core has been busy since the last reading.
    fn read_counters(&mut self) -> Vec<Nanos> {
        // The next poll or wait meets a failed bus too.
        let Ok(counters) = self.driver.counters() else { return Vec::new() };
        self.engine.set_time(self.driver.bus());
        let now = self.engine.now();
        let (then, before) = std::mem::replace(&mut self.counted, (now, counters));
        let counters = &self.counted.1;
        let cycles = counters.cycles.saturating_sub(before.cycles).max(1);
        let busy =
            |(new, old): (&flexmesh_device::SlotCounters, &flexmesh_device::SlotCounters)| {
                let share = new.busy_cycles.saturating_sub(old.busy_cycles).min(cycles) as f64
                    / cycles as f64;
                Nanos(((now - then).0 as f64 * share) as u64)
            };
        counters.slots.iter().zip(&before.slots).map(busy).collect()
    }
}

fn settled(mut task: CardTask, ending: Ending) -> CardTask {
    match ending.status {
        Some(Status::Done) => task.request.succeed(),
        Some(Status::Refused) if task.request.opens() => {}
        _ => task.request.refuse(Error::CardFailed),
    }
    task
}

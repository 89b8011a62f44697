//! Where the engine and a card's driver exchange requests. It outlives a card that is lost.

use std::{collections::VecDeque, sync::Arc, task::Waker};

use flexmesh_device::{Ending, interface::Status};

use flexmesh_types::Nanos;

use super::{Bell, CardTask, Order};
use crate::{CardStats, Error, Request, Service, engine::Engine};

pub(crate) struct Desk {
    pub engine: Arc<Engine>,
    pub bell: Arc<Bell>,
    /// Committed to the card, and waiting for room in the driver.
    pub backlog: VecDeque<CardTask>,
    pub orders: Vec<Order>,
    /// When the orchestrator wants the card's counts.
    pub alarm: Option<Nanos>,
    /// Whether there are requests anywhere in the runtime.
    pub has_work: bool,
    pub stats: CardStats,
    pub is_drained: bool,
    /// Each with the slot that had it, if the card did.
    ended: Vec<(CardTask, Option<u8>)>,
    batch: Vec<Request>,
    wakers: Vec<Waker>,
}

impl Desk {
    pub fn new(engine: Arc<Engine>, bell: Arc<Bell>) -> Self {
        Self {
            engine,
            bell,
            backlog: VecDeque::new(),
            orders: Vec::new(),
            alarm: None,
            has_work: false,
            stats: CardStats::default(),
            is_drained: false,
            ended: Vec::new(),
            batch: Vec::new(),
            wakers: Vec::new(),
        }
    }

    #[inline]
    pub fn take_back(&mut self, mut task: CardTask, ending: Ending) {
        match ending.status {
            Some(Status::Done) => task.request.succeed(),
            Some(Status::Refused) if task.request.opens() => {}
            _ => task.request.refuse(Error::CardFailed),
        }
        self.ended.push((task, ending.slot.or(Some(0))));
    }

    #[inline]
    pub fn has_ended(&self) -> bool {
        !self.ended.is_empty()
    }

    /// Hands the ended requests to the engine, and takes those that it has committed.
    pub fn exchange(&mut self) {
        let mut state = self.engine.lock();
        let finish = self.engine.now();
        let mut ended = self.ended.drain(..).peekable();
        while let Some((CardTask { request, choice, committed }, slot)) = ended.next() {
            self.batch.push(request);
            let is_alike = |(next, its_slot): &(CardTask, Option<u8>)| {
                (next.choice, next.committed, *its_slot) == (choice, committed, slot)
            };
            if !ended.peek().is_some_and(is_alike) {
                let (scheduled, core) = state.cores.take_back(choice, slot, self.batch.len());
                let service = Service { core, start: committed, finish };
                state.retire(scheduled, &mut self.batch, service, &mut self.wakers);
            }
        }
        state.refill(finish);
        if let Some(card) = &mut state.cores.card {
            card.hand_over(&mut self.orders, &mut self.backlog);
            card.stats.clone_from(&self.stats);
        }
        (self.alarm, self.has_work, self.is_drained) =
            (state.alarm(), state.admitted > 0, state.is_drained());
        drop(state);
        self.wakers.drain(..).for_each(Waker::wake);
    }

    /// One turn once the card is lost. It never had these requests, so the CPU may serve them.
    /// Says whether there were any.
    pub fn serve_without_card(&mut self) -> bool {
        let had_ended = self.has_ended();
        // With no card to wait for, nor a clock if it was simulated, a change of cores ends at once.
        if let Some(alarm) = self.alarm.filter(|_| self.has_work && !had_ended) {
            self.engine.lock().wake_adapter(alarm);
        }
        self.exchange();
        self.orders.clear();
        for mut task in self.backlog.drain(..) {
            if !self.engine.settings.cpu_fallback {
                task.request.refuse(Error::CardFailed);
            }
            self.engine.execute(std::slice::from_mut(&mut task.request));
            self.ended.push((task, None));
        }
        had_ended || self.has_ended() || (self.has_work && self.alarm.is_some())
    }
}

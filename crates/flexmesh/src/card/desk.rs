//! Where the engine and a card's driver exchange requests. It outlives a card that is lost.

use std::{collections::VecDeque, sync::Arc, task::Waker};

use flexmesh_device::{Ending, interface::Status};

use super::{Bell, CardTask};
use crate::{CardStats, Error, Request, Service, engine::Engine};

pub(crate) struct Desk {
    pub engine: Arc<Engine>,
    pub bell: Arc<Bell>,
    /// Committed to the card, and waiting for room in the driver.
    pub backlog: VecDeque<CardTask>,
    pub stats: CardStats,
    pub is_drained: bool,
    /// Each with whether the card had it.
    ended: Vec<(CardTask, bool)>,
    batch: Vec<Request>,
    wakers: Vec<Waker>,
}

impl Desk {
    pub fn new(engine: Arc<Engine>, bell: Arc<Bell>) -> Self {
        Self {
            engine,
            bell,
            backlog: VecDeque::new(),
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
        self.ended.push((task, true));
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

    /// One turn once the card is lost. It never had these requests, so the CPU may serve them.
    /// Says whether there were any.
    pub fn serve_without_card(&mut self) -> bool {
        let had_ended = self.has_ended();
        self.exchange();
        for mut task in self.backlog.drain(..) {
            if !self.engine.settings.cpu_fallback {
                task.request.refuse(Error::CardFailed);
            }
            self.engine.execute(std::slice::from_mut(&mut task.request));
            self.ended.push((task, false));
        }
        had_ended || self.has_ended()
    }
}

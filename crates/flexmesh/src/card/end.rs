//! The engine's end of a card: what waits for its driver, and who schedules it.

use std::{collections::VecDeque, sync::Arc};

use flexmesh_device::{CoreIdentity, Schedule, interface::CardPolicy};
use flexmesh_scheduler::{Eligibility, Policy, Rank};
use flexmesh_types::{Nanos, Picos};

use super::{Bell, CardTask, Slots, task::Choice};
use crate::{CardStats, Request};

/// What the driver is to do before it submits any more.
pub(crate) enum Order {
    Schedule(Schedule),
    Load(u8, Option<CoreIdentity>),
}

pub(crate) struct CardEnd {
    pub slots: Slots,
    pub stats: CardStats,
    pub bell: Arc<Bell>,
    inbox: VecDeque<CardTask>,
    orders: Vec<Order>,
    /// Whether new requests are left to the card's scheduler.
    pub is_scheduling: bool,
    /// How many of those are outstanding.
    pub unassigned: usize,
    /// Counts the changes of schedule.
    epoch: u32,
    /// How many of them date from before the last change, and so may still reach any slot.
    pub from_earlier_epochs: usize,
}

impl CardEnd {
    pub fn new(slots: Slots, bell: Arc<Bell>) -> Self {
        Self {
            slots,
            stats: CardStats::default(),
            bell,
            inbox: VecDeque::new(),
            orders: Vec::new(),
            is_scheduling: false,
            unassigned: 0,
            epoch: 0,
            from_earlier_epochs: 0,
        }
    }

    #[inline]
    pub fn give(&mut self, request: Request, choice: Choice, now: Nanos) {
        if self.inbox.is_empty() {
            self.bell.ring();
        }
        self.inbox.push_back(CardTask { request, choice, committed: now });
    }

    #[inline]
    pub fn give_unassigned(&mut self, request: Request, now: Nanos) {
        self.unassigned += 1;
        self.give(request, Choice::Card { epoch: self.epoch }, now);
    }

    #[inline]
    pub fn take_back_unassigned(&mut self, epoch: u32, count: usize) {
        self.unassigned -= count;
        if epoch != self.epoch {
            self.from_earlier_epochs -= count;
        }
    }

    /// With no schedule the host takes over, and the card serves what it has as before.
    pub fn set_schedule(&mut self, schedule: Option<Schedule>) {
        self.is_scheduling = schedule.is_some();
        (self.epoch, self.from_earlier_epochs) = (self.epoch.wrapping_add(1), self.unassigned);
        schedule.into_iter().for_each(|schedule| self.order(Order::Schedule(schedule)));
    }

    pub fn order(&mut self, order: Order) {
        self.orders.push(order);
        self.bell.ring();
    }

    pub fn hand_over(&mut self, orders: &mut Vec<Order>, tasks: &mut VecDeque<CardTask>) {
        orders.append(&mut self.orders);
        tasks.append(&mut self.inbox);
        self.bell.silence();
    }
}

/// The same policy on a card, unless it has functions of the caller's.
pub(crate) fn schedule_of(policy: &Policy, slots: Vec<(u8, CoreIdentity)>) -> Option<Schedule> {
    let (on_card, age) = match *policy {
        Policy::RoundRobin => (CardPolicy::RoundRobin, Picos(0)),
        Policy::Fifo => (CardPolicy::Fifo, Picos(0)),
        Policy::SizeSplit { .. } => (CardPolicy::SizeSplit, Picos(0)),
        Policy::Steal { .. } => (CardPolicy::Steal, Picos(0)),
        Policy::Priority { rank: Rank::SizeBin, eligibility: Eligibility::Age(age), .. } => {
            (CardPolicy::Priority, age)
        }
        Policy::Priority { .. } => return None,
        Policy::Match { .. } => (CardPolicy::Match, Picos(0)),
    };
    let (thresholds, window) = (policy.thresholds().unwrap_or_default().into(), policy.window());
    Some(Schedule { policy: on_card, slots, thresholds, window: window.unwrap_or(1), age })
}

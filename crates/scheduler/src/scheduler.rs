use flexmesh_types::{Bytes, FlowId, Picos};

use crate::{
    ConfigError, Job, Policy, backlog::Backlog, classes::kinds_in, core_mask::CoreMask, job::Entry,
};

/// A core as the scheduler sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Core {
    /// Cores of one kind are alike, and a higher kind suits larger requests.
    pub kind: usize,
    /// How many requests may be committed to it at once, the running one included.
    pub depth: usize,
}

impl Core {
    /// A core that holds one request at a time.
    pub fn of_kind(kind: usize) -> Self {
        Self { kind, depth: 1 }
    }
}

/// The order to start a request on a core.
#[derive(Debug, PartialEq, Eq)]
pub struct Dispatch<T> {
    /// The core's place in the scheduler's list.
    pub core: usize,
    /// The request.
    pub job: Job,
    /// What was given with it to [`Scheduler::arrive`].
    pub payload: T,
}

/// A core that has been removed has a depth of 0.
#[derive(Default)]
struct CoreState {
    lane: usize,
    depth: usize,
    committed: usize,
    /// Whether its own queue was empty when it last looked.
    found_nothing: bool,
}

/// Decides which waiting request starts on which core.
///
/// Report any number of finishes and arrivals, then call [`Scheduler::dispatch`] once. Times must
/// not decrease.
pub struct Scheduler<T> {
    cores: Vec<CoreState>,
    backlog: Backlog<T>,
    with_room: CoreMask,
    /// Whether any core takes more than one request at once.
    deep: bool,
    waiting: usize,
    arrived: u64,
}

impl<T> Scheduler<T> {
    /// A scheduler for `cores`, which are listed smallest kind first.
    pub fn new(policy: Policy, cores: &[Core]) -> Result<Self, ConfigError> {
        Self::over(policy, &listed(cores)?)
    }

    fn over(policy: Policy, slots: &[Option<Core>]) -> Result<Self, ConfigError> {
        check(&policy, slots)?;
        let (cores, kinds) = (|| slots.iter().flatten(), kinds_in(slots));
        // With no core in service, requests wait as if for one.
        let (core_count, tiers) = (cores().count().max(1), kinds.len().max(1));
        let mut scheduler = Self {
            cores: slots.iter().map(|_| CoreState::default()).collect(),
            with_room: CoreMask::empty(slots.len()),
            deep: cores().any(|core| core.depth > 1),
            backlog: Backlog::new(policy, core_count, tiers),
            waiting: 0,
            arrived: 0,
        };
        let placed = slots.iter().enumerate().filter_map(|(place, &core)| Some((place, core?)));
        for (number, (place, Core { kind, depth })) in placed.enumerate() {
            let lane = scheduler.backlog.lane(number, kinds.partition_point(|&other| other < kind));
            scheduler.cores[place] = CoreState { lane, depth, ..CoreState::default() };
            scheduler.with_room.set(place, true);
        }
        Ok(scheduler)
    }

    /// Changes the policy and the cores, and queues the waiting requests again in their order.
    ///
    /// What is committed stays with its place in the list. Places past the end of a shorter list
    /// get nothing new, and still [`finish`](Self::finish) what they have. On an error, nothing changes.
    pub fn reconfigure(&mut self, policy: Policy, cores: &[Core]) -> Result<(), ConfigError> {
        self.rearrange(policy, &listed(cores)?)
    }

    /// As [`Self::reconfigure`], for slots whose kinds are in any order. One that is `None` gets
    /// nothing new; if all are, requests wait. The thresholds are those between the kinds in service.
    pub fn rearrange(&mut self, policy: Policy, slots: &[Option<Core>]) -> Result<(), ConfigError> {
        let old = std::mem::replace(self, Self::over(policy, slots)?);
        old.backlog.into_entries().into_iter().for_each(|entry| self.backlog.push(entry));
        (self.waiting, self.arrived) = (old.waiting, old.arrived);

        self.cores.resize_with(slots.len().max(old.cores.len()), CoreState::default);
        self.with_room = CoreMask::empty(self.cores.len());
        for (core, state) in self.cores.iter_mut().enumerate() {
            state.committed = old.cores.get(core).map_or(0, |old| old.committed);
            self.with_room.set(core, state.committed < state.depth);
        }
        Ok(())
    }

    /// Queues a request and returns its number.
    #[inline(always)]
    pub fn arrive(&mut self, arrival: Picos, size: Bytes, flow: FlowId, payload: T) -> u64 {
        let number = self.arrived;
        self.arrived += 1;
        self.waiting += 1;
        self.backlog.push(Entry { job: Job { number, arrival, size, flow }, payload });
        number
    }

    /// Notes that `core` has finished one request.
    ///
    /// # Panics
    /// If nothing is committed to that core.
    #[inline]
    pub fn finish(&mut self, core: usize) {
        self.finish_many(core, 1);
    }

    /// As [`Self::finish`], `count` times.
    #[inline]
    pub fn finish_many(&mut self, core: usize, count: usize) {
        let CoreState { committed, depth, .. } = &mut self.cores[core];
        *committed = committed.checked_sub(count).expect("the core has these requests");
        self.with_room.set(core, committed < depth);
    }

    /// Starts as many waiting requests as the cores have room for.
    ///
    /// Idle cores choose first. Rounds then repeat over the cores that still have room.
    #[inline(always)]
    pub fn dispatch(&mut self, now: Picos, mut start: impl FnMut(Dispatch<T>)) {
        self.round(now, 1, &mut start);
        if self.deep {
            self.fill(now, &mut start);
        }
    }

    /// How many requests wait for a core.
    pub fn waiting(&self) -> usize {
        self.waiting
    }

    /// How many requests are committed to `core`.
    pub fn committed(&self, core: usize) -> usize {
        self.cores.get(core).map_or(0, |core| core.committed)
    }

    #[inline(never)]
    fn fill(&mut self, now: Picos, start: &mut impl FnMut(Dispatch<T>)) {
        while self.round(now, usize::MAX, start) {}
    }

    /// Offers one request to each core that has room and holds fewer than `most`: from its own
    /// queue, and then, if that was empty, from another's. Says whether any took one.
    #[inline(always)]
    fn round(&mut self, now: Picos, most: usize, start: &mut impl FnMut(Dispatch<T>)) -> bool {
        let before = self.waiting;
        let mut any_empty = false;
        let mut end = self.cores.len();
        while let Some(core) = self.next_taker(end, most) {
            end = core;
            let entry = self.backlog.pick(self.cores[core].lane, now);
            self.cores[core].found_nothing = entry.is_none();
            match entry {
                Some(entry) => self.commit(core, entry, start),
                None => any_empty = true,
            }
        }
        end = if any_empty { self.cores.len() } else { 0 };
        while let Some(core) = self.next_taker(end, most) {
            end = core;
            if self.cores[core].found_nothing {
                let Some(entry) = self.backlog.steal() else { break };
                self.commit(core, entry, start);
            }
        }
        self.waiting < before
    }

    #[inline(always)]
    fn next_taker(&self, mut end: usize, most: usize) -> Option<usize> {
        if self.waiting == 0 {
            return None;
        }
        loop {
            end = self.with_room.last_before(end)?;
            if self.cores[end].committed < most {
                return Some(end);
            }
        }
    }

    #[inline(always)]
    fn commit(&mut self, core: usize, entry: Entry<T>, start: &mut impl FnMut(Dispatch<T>)) {
        let state = &mut self.cores[core];
        state.committed += 1;
        self.with_room.set(core, state.committed < state.depth);
        self.waiting -= 1;
        start(Dispatch { core, job: entry.job, payload: entry.payload });
    }
}

/// A scheduler with no core in service, to be [rearranged](Scheduler::rearrange).
impl<T> Default for Scheduler<T> {
    fn default() -> Self {
        Self::over(Policy::Fifo, &[]).expect("fifo suits any cores")
    }
}

/// Whether `policy` can run on the cores in `slots`.
pub(crate) fn check(policy: &Policy, slots: &[Option<Core>]) -> Result<(), ConfigError> {
    if slots.iter().flatten().any(|core| core.depth == 0) {
        return Err(ConfigError::Depth);
    }
    policy.check(kinds_in(slots).len().max(1))
}

fn listed(cores: &[Core]) -> Result<Vec<Option<Core>>, ConfigError> {
    if cores.is_empty() {
        Err(ConfigError::NoCores)
    } else if !cores.is_sorted_by_key(|core| core.kind) {
        Err(ConfigError::CoreOrder)
    } else {
        Ok(cores.iter().copied().map(Some).collect())
    }
}

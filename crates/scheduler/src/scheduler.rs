use flexmesh_types::{Bytes, FlowId, Picos};

use crate::{ConfigError, Job, Policy, backlog::Backlog, job::Entry};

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

struct CoreState {
    tier: usize,
    depth: usize,
    committed: usize,
}

/// Decides which waiting request starts on which core.
///
/// Report any number of finishes and arrivals, then call [`Scheduler::dispatch`] once. Times must
/// not decrease.
pub struct Scheduler<T> {
    cores: Vec<CoreState>,
    backlog: Backlog<T>,
    /// Room left on all the cores together.
    room: usize,
    waiting: usize,
    arrived: u64,
    /// Scratch space: the cores whose own queue was empty in this round.
    thieves: Vec<usize>,
}

impl<T> Scheduler<T> {
    /// A scheduler for `cores`, which are listed smallest kind first.
    pub fn new(policy: Policy, cores: &[Core]) -> Result<Self, ConfigError> {
        if cores.is_empty() {
            return Err(ConfigError::NoCores);
        }
        if !cores.is_sorted_by_key(|core| core.kind) {
            return Err(ConfigError::CoreOrder);
        }
        if cores.iter().any(|core| core.depth == 0) {
            return Err(ConfigError::Depth);
        }
        let tiers = cores.chunk_by(|a, b| a.kind == b.kind);
        let tier_count = tiers.clone().count();
        policy.check(tier_count)?;
        let states: Vec<_> = (tiers.enumerate())
            .flat_map(|(tier, cores)| cores.iter().map(move |core| (tier, core.depth)))
            // No backlog is this long, and the sum of the depths cannot overflow.
            .map(|(tier, depth)| (tier, depth.min(usize::MAX / cores.len())))
            .map(|(tier, depth)| CoreState { tier, depth, committed: 0 })
            .collect();
        Ok(Self {
            backlog: Backlog::new(policy, cores.len(), tier_count),
            room: states.iter().map(|core| core.depth).sum(),
            cores: states,
            waiting: 0,
            arrived: 0,
            thieves: Vec::with_capacity(cores.len()),
        })
    }

    /// Queues a request and returns its number.
    #[inline]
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
        let committed = &mut self.cores[core].committed;
        *committed = committed.checked_sub(1).expect("the core has a request to finish");
        self.room += 1;
    }

    /// Starts as many waiting requests as the cores have room for.
    ///
    /// Idle cores choose first. Rounds then repeat over the cores that still have room.
    #[inline]
    pub fn dispatch(&mut self, now: Picos, mut start: impl FnMut(Dispatch<T>)) {
        let mut idle_only = true;
        while self.waiting > 0 && self.room > 0 {
            let waiting = self.waiting;
            let some_have_room = self.round(now, idle_only, &mut start);
            if !some_have_room || (!idle_only && self.waiting == waiting) {
                break;
            }
            idle_only = false;
        }
    }

    /// How many requests wait for a core.
    pub fn waiting(&self) -> usize {
        self.waiting
    }

    /// Offers one request to each core, last-listed first: from its own queue, and failing that,
    /// once the others have had their pick, from another's. Says whether a further round could help.
    #[inline]
    fn round(&mut self, now: Picos, idle_only: bool, start: &mut impl FnMut(Dispatch<T>)) -> bool {
        let mut deep = false;
        self.thieves.clear();
        for core in (0..self.cores.len()).rev() {
            let CoreState { tier, depth, committed } = self.cores[core];
            deep |= depth > 1;
            if committed >= if idle_only { 1 } else { depth } {
                continue;
            }
            match self.backlog.pick(core, tier, now) {
                Some(entry) => self.commit(core, entry, start),
                None => self.thieves.push(core),
            }
            if self.waiting == 0 || self.room == 0 {
                return false;
            }
        }
        for thief in 0..self.thieves.len() {
            let Some(entry) = self.backlog.steal() else { break };
            self.commit(self.thieves[thief], entry, start);
        }
        deep
    }

    #[inline]
    fn commit(&mut self, core: usize, entry: Entry<T>, start: &mut impl FnMut(Dispatch<T>)) {
        self.cores[core].committed += 1;
        self.room -= 1;
        self.waiting -= 1;
        start(Dispatch { core, job: entry.job, payload: entry.payload });
    }
}

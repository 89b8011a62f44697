//! Sorting a burst into groups that can share a vector.

use arrayvec::ArrayVec;

use super::{Job, WINDOW, chunks::CHUNK};

/// Runs at most [`WINDOW`] jobs, with those of like length together.
#[inline(always)]
pub fn run<'a>(
    jobs: &mut [Job<'a>],
    four: impl Fn([&mut Job<'a>; 4]),
    two: impl Fn([&mut Job<'a>; 2]),
    one: impl Fn(&mut Job<'a>),
) {
    let mut places = ArrayVec::<Place, WINDOW>::new();
    for (index, job) in jobs.iter_mut().enumerate() {
        match Place::of(job, index) {
            Some(place) => places.push(place),
            None => one(job),
        }
    }
    places.sort_unstable();

    // From the longest down, so that those left without a full group are the cheapest.
    let mut rest = places.as_slice();
    while let Some(last) = rest.last() {
        if let Some(group) = take_group(&mut rest, jobs) {
            four(group);
        } else if let Some(group) = take_group(&mut rest, jobs) {
            two(group);
        } else {
            one(&mut jobs[last.index()]);
            rest = &rest[..rest.len() - 1];
        }
    }
}

/// Takes the last `N` places' jobs, if they have one shape.
#[inline(always)]
fn take_group<'j, 'a, const N: usize>(
    places: &mut &[Place],
    jobs: &'j mut [Job<'a>],
) -> Option<[&'j mut Job<'a>; N]> {
    let (rest, group) = places.split_last_chunk::<N>()?;
    if group[0].shape() != group[N - 1].shape() {
        return None;
    }
    *places = rest;
    Some(jobs.get_disjoint_mut(group.map(Place::index)).expect("each job has one place"))
}

/// A sort key. From the top: the shape that a group must agree in (direction, chunks of associated
/// data, whether there is a message), the message's chunks, and the job's index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place(u32);

impl Place {
    const INDEX_BITS: u32 = WINDOW.next_power_of_two().ilog2();
    const MESSAGE_BITS: u32 = 12;
    const ASSOCIATED_BITS: u32 = u32::BITS - Self::INDEX_BITS - Self::MESSAGE_BITS - 2;

    /// None if the associated data is too long to describe.
    #[inline(always)]
    fn of(job: &Job<'_>, index: usize) -> Option<Self> {
        let associated = job.associated.len().div_ceil(CHUNK);
        let message = job.message.len().div_ceil(CHUNK).min((1 << Self::MESSAGE_BITS) - 1);
        let shape = (job.direction as usize) << Self::ASSOCIATED_BITS | associated;
        let shape = shape << 1 | usize::from(message > 0);
        let place = (shape << Self::MESSAGE_BITS | message) << Self::INDEX_BITS | index;
        (associated < 1 << Self::ASSOCIATED_BITS).then_some(Self(place as u32))
    }

    fn shape(self) -> u32 {
        self.0 >> (Self::MESSAGE_BITS + Self::INDEX_BITS)
    }

    fn index(self) -> usize {
        self.0 as usize % (1 << Self::INDEX_BITS)
    }
}

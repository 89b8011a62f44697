//! Finds the earliest of many cursors.
//!
//! Unlike a binary heap, a tournament tree does not branch on the times, which no CPU can predict.

use flexmesh_types::Nanos;

/// A time above a cursor's number, so that one comparison also breaks ties.
type Key = i128;

const FINISHED: Key = Key::MAX;

pub struct Tournament {
    /// Node `n` is the lesser of nodes `2n` and `2n + 1`. The second half are the cursors.
    nodes: Vec<Key>,
}

impl Tournament {
    pub fn new(times: impl ExactSizeIterator<Item = Option<Nanos>>) -> Self {
        let mut tournament = Self { nodes: vec![FINISHED; 2 * times.len().next_power_of_two()] };
        for (cursor, time) in times.enumerate() {
            tournament.set(cursor, time);
        }
        tournament
    }

    /// The earliest time and its cursor, the lowest-numbered one among equals.
    #[inline]
    pub fn earliest(&self) -> Option<(Nanos, usize)> {
        let key = self.nodes[1];
        (key != FINISHED).then_some((Nanos((key >> 32) as u64), key as u32 as usize))
    }

    /// Moves a cursor to its next time, or takes it out.
    #[inline]
    pub fn set(&mut self, cursor: usize, time: Option<Nanos>) {
        let mut key = time.map_or(FINISHED, |time| Key::from(time.0) << 32 | cursor as Key);
        let mut node = self.nodes.len() / 2 + cursor;
        while node > 1 {
            self.nodes[node] = key;
            // The minimum by arithmetic, because the compiler makes a branch of `min`.
            let excess = self.nodes[node ^ 1].wrapping_sub(key);
            key = key.wrapping_add(excess & (excess >> 127));
            node /= 2;
        }
        self.nodes[1] = key;
    }
}

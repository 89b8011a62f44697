use std::array;

/// The least of a fixed number of keys in each of `ORDERS` orders, kept without branches.
pub(crate) struct Tournament<const ORDERS: usize> {
    /// The two rivals of each match in a complete binary tree. Node n is `matches[n / 2][n % 2]`:
    /// the winner is node 1 and the slots fill the second half.
    matches: Box<[[[u64; ORDERS]; 2]]>,
}

impl<const ORDERS: usize> Tournament<ORDERS> {
    /// The keys of a slot that holds nothing.
    pub const VACANT: [u64; ORDERS] = [u64::MAX; ORDERS];

    pub fn new(slots: usize) -> Self {
        Self { matches: vec![[Self::VACANT; 2]; slots.next_power_of_two()].into() }
    }

    #[inline]
    pub fn least(&self) -> &[u64; ORDERS] {
        &self.matches[0][1]
    }

    #[inline]
    pub fn keys(&self, slot: usize) -> [u64; ORDERS] {
        self.matches.as_flattened()[self.matches.len() + slot]
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, mut keys: [u64; ORDERS]) {
        let mut node = self.matches.len() + slot;
        let nodes = self.matches.as_flattened_mut();
        assert!(node < nodes.len());
        while node > 1 {
            let rival = nodes[node ^ 1];
            nodes[node] = keys;
            keys = array::from_fn(|order| {
                std::hint::select_unpredictable(
                    rival[order] < keys[order],
                    rival[order],
                    keys[order],
                )
            });
            node /= 2;
        }
        nodes[1] = keys;
    }
}

/// The least of a fixed number of keys, kept up to date without branches.
pub(crate) struct Tournament {
    /// A complete binary tree: the root is at 1 and the leaves fill the second half.
    nodes: Box<[u128]>,
}

impl Tournament {
    /// The key of a slot that holds nothing.
    pub const VACANT: u128 = u128::MAX;

    pub fn new(slots: usize) -> Self {
        Self { nodes: vec![Self::VACANT; 2 * slots.next_power_of_two()].into() }
    }

    #[inline]
    pub fn least(&self) -> u128 {
        self.nodes[1]
    }

    #[inline]
    pub fn key(&self, slot: usize) -> u128 {
        self.nodes[self.nodes.len() / 2 + slot]
    }

    #[inline]
    pub fn set(&mut self, slot: usize, mut key: u128) {
        let mut node = self.nodes.len() / 2 + slot;
        while node > 1 {
            self.nodes[node] = key;
            let rival = self.nodes[node ^ 1];
            key = std::hint::select_unpredictable(rival < key, rival, key);
            node /= 2;
        }
        self.nodes[1] = key;
    }
}

/// A set of cores, walked last-listed first without a look at the others.
pub(crate) struct CoreMask {
    words: Box<[u64]>,
}

impl CoreMask {
    pub fn empty(cores: usize) -> Self {
        Self { words: vec![0; cores.div_ceil(64)].into() }
    }

    #[inline]
    pub fn set(&mut self, core: usize, member: bool) {
        let word = &mut self.words[core / 64];
        *word = *word & !(1 << (core % 64)) | u64::from(member) << (core % 64);
    }

    /// The last-listed member before `end`, which is at most the number of cores.
    #[inline]
    pub fn last_before(&self, end: usize) -> Option<usize> {
        let last = end.checked_sub(1)?;
        let mut word = last / 64;
        let mut members = self.words[word] & u64::MAX >> (63 - last % 64);
        while members == 0 {
            word = word.checked_sub(1)?;
            members = self.words[word];
        }
        Some(word * 64 + members.ilog2() as usize)
    }
}

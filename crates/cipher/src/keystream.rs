//! What SNOW 3G and ZUC share: each gives 32-bit words, for a key and IV in each word of a vector.

use crate::simd::{Block, MAX_LANES, Wide, transpose_words};

/// The keystreams that the widest vector holds.
pub const MAX_STREAMS: usize = 4 * MAX_LANES;

#[derive(Default)]
pub struct Seeds {
    pub keys: [Block; MAX_STREAMS],
    pub ivs: [Block; MAX_STREAMS],
}

pub trait Generator: 'static {
    /// With fewer keystreams than this, [`one`](Self::one) is used.
    const FEWEST: usize;

    type Many<V: Wide>: Keystreams<V>;

    /// The source of one keystream's words, without SIMD. It indexes tables by secrets.
    fn one(key: &Block, iv: Block) -> impl FnMut() -> u32;
}

/// `V::WORDS` keystreams.
pub trait Keystreams<V: Wide> {
    fn new(seeds: &Seeds) -> Self;

    /// The next word of each.
    fn next(&mut self) -> V;

    /// Gives each keystream's vector its next words: all that it holds, or else at least `wanted`.
    #[inline(always)]
    fn fill(&mut self, vectors: &mut [V; MAX_STREAMS], wanted: usize) {
        for row in &mut vectors[..wanted.min(V::WORDS)] {
            *row = self.next();
        }
        let mut fours = [[V::zero(); 4]; MAX_LANES];
        for (four, rows) in fours[..V::LANES].iter_mut().zip(vectors.as_chunks().0) {
            *four = transpose_words(*rows);
        }
        for word in 0..4 {
            let [a, b, c, d] = &fours;
            let columns = V::transpose([a[word], b[word], c[word], d[word]]);
            for lane in 0..V::LANES {
                vectors[4 * lane + word] = columns[lane];
            }
        }
    }
}

/// The first, second, third and fourth word of each keystream's block, little-endian.
#[inline(always)]
pub fn words_of<V: Wide>(blocks: &[Block; MAX_STREAMS]) -> [V; 4] {
    let mut rows = [V::zero(); 4];
    for (word, row) in rows.iter_mut().enumerate() {
        *row = V::load(|lane| blocks[4 * lane + word]);
    }
    transpose_words(rows)
}

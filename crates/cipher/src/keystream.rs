//! What SNOW 3G and ZUC share: each gives 32-bit words, for a key and IV in each word of a vector.

use crate::simd::{Block, MAX_LANES, Simd, Wide, transpose_words};

/// The keystreams that the widest vector holds.
pub const MAX_WORDS: usize = 4 * MAX_LANES;
/// With AVX-512 a step mostly waits for the one before, so two states take turns.
pub const MAX_STATES: usize = 2;
pub const MAX_STREAMS: usize = MAX_STATES * MAX_WORDS;

/// How many keystreams are best run at once.
#[inline]
pub fn streams_on(simd: Simd) -> usize {
    if simd.word_lanes() == MAX_WORDS { MAX_STREAMS } else { simd.word_lanes() }
}

/// The keys and IVs of one state.
#[derive(Default)]
pub struct Seeds {
    pub keys: [Block; MAX_WORDS],
    pub ivs: [Block; MAX_WORDS],
}

pub trait Generator: 'static {
    /// With fewer keystreams than this, [`one`](Self::one) is quicker.
    const FEWEST: usize;

    type State<V: Wide>: Steps<V> + for<'a> From<&'a Seeds>;

    /// The source of one keystream's words, without SIMD. It indexes tables by secrets.
    fn one(key: &Block, iv: Block) -> impl FnMut() -> u32;
}

/// The state of `V::WORDS` keystreams. One that is made from seeds needs a [`warm_up`].
pub trait Steps<V> {
    /// Gives the next word of each keystream, unless it is `MIXING`.
    fn step<const MIXING: bool>(&mut self) -> V;
}

/// Both ciphers mix for 32 steps, and then discard a word.
#[inline(always)]
pub fn warm_up<V>(states: &mut [impl Steps<V>]) {
    for _ in 0..32 {
        for state in states.iter_mut() {
            state.step::<true>();
        }
    }
    for state in states {
        state.step::<false>();
    }
}

/// Gives each keystream's vector its next words: all that it holds, or else at least `wanted`.
#[inline(always)]
pub fn fill<V: Wide, const STATES: usize>(
    states: &mut [impl Steps<V>; STATES],
    vectors: &mut [[V; MAX_WORDS]; STATES],
    wanted: usize,
) {
    for row in 0..wanted.min(V::WORDS) {
        for (state, rows) in states.iter_mut().zip(vectors.iter_mut()) {
            rows[row] = state.step::<false>();
        }
    }
    for rows in vectors {
        transpose(rows);
    }
}

#[inline(always)]
fn transpose<V: Wide>(rows: &mut [V; MAX_WORDS]) {
    let mut fours = [[V::zero(); 4]; MAX_LANES];
    for (four, rows) in fours[..V::LANES].iter_mut().zip(rows.as_chunks().0) {
        *four = transpose_words(*rows);
    }
    for word in 0..4 {
        let [a, b, c, d] = &fours;
        let columns = V::transpose([a[word], b[word], c[word], d[word]]);
        for lane in 0..V::LANES {
            rows[4 * lane + word] = columns[lane];
        }
    }
}

/// The first, second, third and fourth word of each keystream's block, little-endian.
#[inline(always)]
pub fn words_of<V: Wide>(blocks: &[Block; MAX_WORDS]) -> [V; 4] {
    let mut rows = [V::zero(); 4];
    for (word, row) in rows.iter_mut().enumerate() {
        *row = V::load(|lane| blocks[4 * lane + word]);
    }
    transpose_words(rows)
}

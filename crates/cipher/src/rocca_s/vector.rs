//! What Rocca-S needs of a vector of AES blocks.

pub type Block = [u8; 16];

/// One block for each of `LANES` messages. No method's time depends on the blocks' values.
pub trait Vector: Copy {
    const LANES: usize;

    /// The vector with half the lanes. One lane is its own half.
    type Half: Vector;

    /// Fills each lane with the block given for its number.
    fn load(block: impl Fn(usize) -> Block) -> Self;

    /// The block in one lane.
    fn block(self, lane: usize) -> Block;

    /// The lower and the upper lanes.
    fn split(self) -> [Self::Half; 2];

    /// The inverse of [`split`](Self::split).
    fn join(halves: [Self::Half; 2]) -> Self;

    fn xor(self, other: Self) -> Self;

    fn and(self, other: Self) -> Self;

    /// One AES round on each of eight `(input, round key)` pairs. They come together so
    /// that a bitsliced vector can do them all for the price of one.
    fn aes_rounds(pairs: [(Self, Self); 8]) -> [Self; 8];
}

/// [`Vector::aes_rounds`] for a vector that has an instruction for one round.
macro_rules! each_pair {
    ($pairs:expr, |$input:ident, $key:ident| $round:expr) => {{
        // Not `map`: a closure would be compiled without the path's instructions.
        let mut outputs = [$pairs[0].0; 8];
        for (output, ($input, $key)) in outputs.iter_mut().zip($pairs) {
            *output = $round;
        }
        outputs
    }};
}
pub(super) use each_pair;

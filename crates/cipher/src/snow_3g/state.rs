//! The steps of SNOW 3G. All is `#[inline(always)]`, to be compiled with the caller's instructions.

/// One 32-bit word for each lane.
pub trait Words: Copy {
    fn splat(word: u32) -> Self;

    fn xor(self, other: Self) -> Self;

    fn add(self, other: Self) -> Self;

    fn s1(self) -> Self;

    fn s2(self) -> Self;

    fn times_alpha(self) -> Self;

    fn over_alpha(self) -> Self;
}

pub struct State<W> {
    /// A ring, in which s0 is at `start`.
    lfsr: [W; 16],
    start: usize,
    fsm: [W; 3],
}

impl<W: Words> State<W> {
    /// The words of the key and the IV come in the order of their bytes.
    #[inline(always)]
    pub fn new([k3, k2, k1, k0]: [W; 4], [iv3, iv2, iv1, iv0]: [W; 4]) -> Self {
        let ones = W::splat(u32::MAX);
        let [n0, n1, n2, n3] = [k0.xor(ones), k1.xor(ones), k2.xor(ones), k3.xor(ones)];
        let (s9, s10, s12, s15) = (n1.xor(iv3), n2.xor(iv2), k0.xor(iv1), k3.xor(iv0));
        let lfsr = [n0, n1, n2, n3, k0, k1, k2, k3, n0, s9, s10, n3, s12, k1, k2, s15];
        let mut state = Self { lfsr, start: 0, fsm: [W::splat(0); 3] };
        for _ in 0..32 {
            state.step::<true>();
        }
        state.next();
        state
    }

    /// The next word of the keystream.
    #[inline(always)]
    pub fn next(&mut self) -> W {
        self.step::<false>()
    }

    #[inline(always)]
    fn step<const MIXING: bool>(&mut self) -> W {
        let s = |index: usize| self.lfsr[(self.start + index) % 16];
        let [r1, r2, r3] = self.fsm;
        let f = s(15).add(r1).xor(r2);
        let feedback = s(0).times_alpha().xor(s(2)).xor(s(11).over_alpha());
        let output = f.xor(s(0));
        self.fsm = [r2.add(r3.xor(s(5))), r1.s1(), r2.s2()];
        self.lfsr[self.start % 16] = if MIXING { feedback.xor(f) } else { feedback };
        self.start = (self.start + 1) % 16;
        output
    }
}

#[inline(always)]
pub fn word(bytes: &[u8; 16], index: usize) -> u32 {
    u32::from_be_bytes(bytes.as_chunks().0[index])
}

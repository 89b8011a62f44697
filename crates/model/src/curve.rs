use flexmesh_types::{Bytes, Picos};

/// A time for each size: linear between some points, and along the last two beyond them.
#[derive(Clone, Debug)]
pub struct Curve(
    /// Bytes and nanoseconds: at least two points, ascending from 0 bytes.
    pub(crate) Vec<(u64, f64)>,
);

impl Curve {
    /// The same time for every size.
    pub fn flat(time: Picos) -> Self {
        Self(vec![(0, time.nanos()), (1, time.nanos())])
    }

    /// The time for `size`, to the nearest picosecond.
    pub fn at(&self, Bytes(size): Bytes) -> Picos {
        let above = self.0.partition_point(|&(bytes, _)| bytes < size).clamp(1, self.0.len() - 1);
        let ((from, start), (to, end)) = (self.0[above - 1], self.0[above]);
        let nanos = start + (end - start) * (size - from) as f64 / (to - from) as f64;
        Picos((nanos * 1000.0).round() as u64)
    }
}

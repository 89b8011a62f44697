use std::{collections::BTreeMap, fmt, ops::Deref};

use flexmesh_types::Bytes;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::Quantile;

/// Each size that occurs and how often, ascending. Sums saturate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sizes(Vec<(Bytes, u64)>);

impl Sizes {
    /// How many requests there are.
    pub fn requests(&self) -> u64 {
        self.iter().map(|&(_, count)| count).fold(0, u64::saturating_add)
    }

    /// Their summed size.
    pub fn bytes(&self) -> Bytes {
        let bytes = self.iter().map(|&(size, count)| size.0.saturating_mul(count));
        Bytes(bytes.fold(0, u64::saturating_add))
    }

    /// The least size.
    pub fn min(&self) -> Option<Bytes> {
        Some(self.first()?.0)
    }

    /// The largest size.
    pub fn max(&self) -> Option<Bytes> {
        Some(self.last()?.0)
    }

    /// The mean size in bytes.
    pub fn mean(&self) -> Option<f64> {
        (!self.is_empty()).then(|| self.bytes().0 as f64 / self.requests() as f64)
    }

    /// The size at a quantile.
    pub fn quantile(&self, quantile: Quantile) -> Option<Bytes> {
        quantile.among(self.requests(), self.iter().copied())
    }

    /// How many requests have each [`Bytes::rank_bin`].
    pub fn rank_bins(&self) -> [u64; Bytes::RANK_BINS] {
        let mut bins = [0_u64; Bytes::RANK_BINS];
        for &(size, count) in self.iter() {
            bins[size.rank_bin()] = bins[size.rank_bin()].saturating_add(count);
        }
        bins
    }

    /// The requests of each [`Bytes::rank_bin`], all at their mean size.
    pub fn coarsened(&self) -> Self {
        let at_mean = |bin: &[(Bytes, u64)]| {
            let bin = Self(bin.to_vec());
            (Bytes(bin.mean().unwrap_or_default().round() as u64), bin.requests())
        };
        self.chunk_by(|a, b| a.0.rank_bin() == b.0.rank_bin()).map(at_mean).collect()
    }
}

impl Deref for Sizes {
    type Target = [(Bytes, u64)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Extend<(Bytes, u64)> for Sizes {
    fn extend<I: IntoIterator<Item = (Bytes, u64)>>(&mut self, counts: I) {
        self.0.extend(counts);
        self.0.retain(|&(_, count)| count > 0);
        self.0.sort_by_key(|&(size, _)| size);
        self.0.dedup_by(|(size, more), (kept, count)| {
            let is_repeat = size == kept;
            if is_repeat {
                *count = count.saturating_add(*more);
            }
            is_repeat
        });
        self.0.shrink_to_fit();
    }
}

impl FromIterator<(Bytes, u64)> for Sizes {
    fn from_iter<I: IntoIterator<Item = (Bytes, u64)>>(counts: I) -> Self {
        let mut sizes = Self::default();
        sizes.extend(counts);
        sizes
    }
}

/// Checks the order as it reads, so that endless repeats fail at once and fill no memory.
impl<'de> Deserialize<'de> for Sizes {
    fn deserialize<D: Deserializer<'de>>(pairs: D) -> Result<Self, D::Error> {
        pairs.deserialize_seq(Ascending)
    }
}

struct Ascending;

impl<'de> de::Visitor<'de> for Ascending {
    type Value = Sizes;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of [size, count] pairs")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut pairs: A) -> Result<Sizes, A::Error> {
        let mut sizes = Sizes::default();
        while let Some((size, count)) = pairs.next_element()? {
            if count == 0 || sizes.max() >= Some(size) {
                return Err(de::Error::custom(
                    "a histogram needs ascending sizes and counts above 0",
                ));
            }
            sizes.0.push((size, count));
        }
        Ok(sizes)
    }
}

/// Counts sizes quickly: those of packets in an array, and the rare larger ones in a map.
#[derive(Clone, Debug, Default)]
pub struct SizeCounter {
    small: Vec<u64>,
    large: BTreeMap<Bytes, u64>,
}

impl SizeCounter {
    const LARGEST_SMALL: Bytes = Bytes(1 << 17);

    /// Counts one request.
    #[inline]
    pub fn add(&mut self, size: Bytes) {
        match self.small.get_mut(size.0 as usize) {
            Some(count) => *count += 1,
            None => self.add_outside(size),
        }
    }

    #[cold]
    fn add_outside(&mut self, size: Bytes) {
        if size > Self::LARGEST_SMALL {
            *self.large.entry(size).or_default() += 1;
        } else {
            self.small.resize(size.0 as usize, 0);
            self.small.push(1);
        }
    }

    /// The counts so far.
    pub fn sizes(&self) -> Sizes {
        let small = (0..).map(Bytes).zip(self.small.iter().copied());
        small.chain(self.large.iter().map(|(&size, &count)| (size, count))).collect()
    }
}

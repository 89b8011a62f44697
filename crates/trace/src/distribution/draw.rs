//! Makes a trace of a saved distribution.

use flexmesh_types::{Bytes, FlowId, Nanos};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::weighted::WeightedTreeIndex;

use super::Distribution;
use crate::{
    Batch, Error, FileFault, Record, Shaping, Source,
    ahead::Supply,
    decoder::{Decoder, Format},
};

/// Draws sizes without replacement, at uniformly random times over the recorded span. All of the
/// requests together thus have the saved histogram and mean rate exactly.
struct Draw {
    sizes: Vec<Bytes>,
    undrawn: WeightedTreeIndex<u64>,
    total: u64,
    drawn: u64,
    flows: u64,
    span: Nanos,
    /// How much of the span is still ahead.
    share_left: f64,
    random: ChaCha8Rng,
}

impl Distribution {
    pub(crate) fn decoder(&self, shaping: &Shaping, source: &Source) -> Result<Decoder, Error> {
        if shaping.filter.needs_labels() {
            return Err(FileFault::NoLabels.of(source));
        }
        if self.is_partial {
            return Err(FileFault::Partial.of(source));
        }
        let counts = self.sizes.iter().map(|&(_, count)| count);
        let draw = Draw {
            sizes: self.sizes.iter().map(|&(size, _)| size).collect(),
            undrawn: WeightedTreeIndex::new(counts).expect("the counts have a sum"),
            total: self.sizes.requests(),
            drawn: 0,
            flows: self.flows.max(1),
            span: self.recorded,
            share_left: 1.0,
            random: ChaCha8Rng::seed_from_u64(shaping.seed),
        };
        Ok(Decoder::new(Box::new(draw), false))
    }
}

impl Format for Draw {
    fn fill(&mut self, batch: &mut Batch, length: usize) -> Result<Supply, Error> {
        while batch.records.len() < length {
            let Ok(index) = self.undrawn.try_sample(&mut self.random) else {
                return Ok(Supply::Ended);
            };
            self.undrawn.update(index, self.undrawn.get(index) - 1).expect("the sum only falls");
            if self.drawn > 0 {
                // The earliest of the inner times that are left. With none left, it is the end.
                let inner = (self.total - self.drawn - 1) as f64;
                self.share_left *= self.random.random::<f64>().powf(inner.recip());
            }
            self.drawn += 1;
            let ahead = Nanos((self.span.0 as f64 * self.share_left) as u64);
            batch.records.push(Record {
                time: Some(self.span - ahead.min(self.span)),
                size: self.sizes[index],
                flow: FlowId(self.random.random_range(0..self.flows)),
            });
        }
        Ok(Supply::More)
    }
}

//! Takes the distribution of a trace in one streaming pass.

use flexmesh_histogram::{SizeCounter, Sizes, Times};
use flexmesh_types::{Bytes, Nanos, Request};
use foldhash::HashMap;

use super::{Distribution, Origin, flow_counter::FlowCounter, ranked};
use crate::{
    Error, FileFault, Label, Progress, ReadOptions, Shaping, Source, Workload,
    decoder::Opened,
    limits,
    shape::{Group, Groups, Period, Requests},
};

impl Distribution {
    /// Measures a shaped trace, and groups its requests `by` a label. An unshaped saved
    /// distribution comes back as it is.
    ///
    /// A trace that is cut short gives what precedes the cut, marked as partial, with the error.
    pub fn measure(
        source: &Source,
        options: &ReadOptions,
        shaping: &Shaping,
        by: Option<Label>,
        progress: &Progress,
    ) -> Result<(Self, Option<Error>), Error> {
        let (decoder, layer) = match Opened::open(source, options, progress)? {
            Opened::Records(decoder) => (decoder, options.size),
            Opened::Saved(saved) if shaping.is_plain() => return saved.regrouped(by, source),
            Opened::Saved(_) if by.is_some() => return Err(FileFault::NoLabels.of(source)),
            Opened::Saved(saved) => (saved.decoder(shaping, source)?, saved.layer),
        };
        let groups = by.map(Groups::new);
        let mut workload =
            Workload::new(decoder, source, options, shaping, groups.clone(), progress)?;
        let mut tally = Tally::new(by.is_some());
        let cut = loop {
            match workload.next_requests() {
                Ok(Some(requests)) => tally.add(requests),
                Ok(None) => break None,
                Err(error) if error.is_cut_short() && tally.last.is_some() => break Some(error),
                Err(error) => return Err(error),
            }
        };
        let notes = workload.notes();
        let shaped_period = tally.last.map(|latest| Period { earliest: Nanos(0), latest });
        let period = if shaping.keeps_times() { notes.period } else { shaped_period };
        let distribution = Self {
            origins: vec![Origin { trace: source.to_string(), shaping: shaping.clone() }],
            is_partial: cut.is_some(),
            layer,
            sizes: tally.sizes.sizes(),
            flows: tally.flows.count(),
            flows_are_estimated: tally.flows.is_estimate(),
            recorded: period.map_or(Nanos(0), |period| period.latest - period.earliest),
            anomalies: notes.anomalies,
            by,
            groups: groups.map_or(Vec::new(), |groups| tally.named_groups(groups.names())),
            period,
            peaks: tally.peaks.map(|peak| peak.most.max(peak.bytes)),
            gaps: tally.gaps,
        };
        Ok((distribution, cut))
    }

    fn regrouped(
        mut self,
        by: Option<Label>,
        source: &Source,
    ) -> Result<(Self, Option<Error>), Error> {
        match by {
            None => (self.by, self.groups) = (None, Vec::new()),
            Some(label) if self.by != by => return Err(FileFault::NotGrouped(label).of(source)),
            Some(_) => {}
        }
        let cut = self.is_partial.then(|| FileFault::Partial.of(source));
        Ok((self, cut))
    }
}

struct Tally {
    sizes: SizeCounter,
    gaps: Times,
    flows: FlowCounter,
    peaks: [Peak; 2],
    /// One sparse table for all groups, since there may be a million.
    group_sizes: Option<HashMap<(Group, u32), u64>>,
    last: Option<Nanos>,
}

impl Tally {
    fn new(is_grouped: bool) -> Self {
        Self {
            sizes: SizeCounter::default(),
            gaps: Times::default(),
            flows: FlowCounter::new(limits::EXACT_FLOWS),
            peaks: Distribution::PEAK_WINDOWS.map(|window| Peak { window, ..Peak::default() }),
            group_sizes: is_grouped.then(HashMap::default),
            last: None,
        }
    }

    fn add(&mut self, requests: &Requests) {
        let mut last = self.last;
        for request in &requests.list {
            self.sizes.add(request.size);
            if let Some(last) = last.replace(request.arrival) {
                self.gaps.add((request.arrival - last).0);
            }
        }
        self.last = last;
        for peak in &mut self.peaks {
            peak.add(&requests.list);
        }
        self.flows.add(&requests.list, |request| request.flow);
        if let Some(counts) = &mut self.group_sizes {
            for (request, group) in requests.iter() {
                *counts.entry((group, request.size.0 as u32)).or_default() += 1;
            }
        }
    }

    fn named_groups(&mut self, names: Vec<String>) -> Vec<(String, Sizes)> {
        let mut counts = vec![Vec::new(); names.len()];
        for ((group, size), count) in self.group_sizes.take().into_iter().flatten() {
            counts[group as usize].push((Bytes(size.into()), count));
        }
        ranked(names.into_iter().zip(counts.into_iter().map(Sizes::from_iter)))
    }
}

/// Finds the fullest of back-to-back windows, holding only the current one.
#[derive(Clone, Copy, Default)]
struct Peak {
    window: Nanos,
    start: Nanos,
    bytes: Bytes,
    most: Bytes,
}

impl Peak {
    fn add(&mut self, requests: &[Request]) {
        let Self { window, mut start, mut bytes, mut most } = *self;
        for &Request { arrival, size, .. } in requests {
            if arrival - start >= window {
                (start, bytes, most) =
                    (arrival - Nanos(arrival.0 % window.0), Bytes(0), most.max(bytes));
            }
            bytes += size;
        }
        *self = Self { window, start, bytes, most };
    }
}

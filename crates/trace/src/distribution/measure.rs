//! Takes the distribution of a trace in one streaming pass.

use flexmesh_histogram::{SizeCounter, Times};
use flexmesh_types::{Bytes, Nanos, Request};

use super::{Distribution, Origin, flow_counter::FlowCounter, group_sizes::GroupSizes};
use crate::{
    Error, FileFault, Label, Progress, ReadOptions, Shaping, Source, Workload,
    decoder::Opened,
    limits,
    shape::{Groups, Period, Requests},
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
        let groups = groups.zip(tally.group_sizes);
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
            groups: groups.map_or(Vec::new(), |(groups, sizes)| sizes.named(groups.into_names())),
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
    group_sizes: Option<GroupSizes>,
    last: Option<Nanos>,
}

impl Tally {
    fn new(is_grouped: bool) -> Self {
        Self {
            sizes: SizeCounter::default(),
            gaps: Times::default(),
            flows: FlowCounter::new(limits::EXACT_FLOWS),
            peaks: Distribution::PEAK_WINDOWS.map(|window| Peak { window, ..Peak::default() }),
            group_sizes: is_grouped.then(GroupSizes::default),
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
            requests.iter().for_each(|(request, group)| counts.add(group, request.size));
        }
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

//! Assembles the shaping stages, and takes a first pass where one is needed.

use std::mem;

use flexmesh_histogram::SizeCounter;
use flexmesh_types::{Nanos, Request};

use crate::{
    Anomalies, Error, Pass, Progress, ReadOptions, Shaping, ShapingFault, Source, Survey,
    ahead::Ahead,
    decoder::Decoder,
    shape::{
        self, Groups, Limit, Notes, Overlay, Phases, Pipeline, Rate, Reel, Requests, Spool,
        TimeScale,
    },
};

/// The shaped requests of a trace, in order of arrival.
pub struct Workload {
    source: Source,
    options: ReadOptions,
    shaping: Shaping,
    groups: Option<Groups>,
    progress: Progress,
    state: State,
    survey: Option<Survey>,
    notes: Notes,
    /// Known once the whole trace has been read.
    expected: Option<u64>,
    delivered: u64,
}

enum State {
    Unread(Decoder),
    Streaming(Ahead<Requests, Error>),
    Failed(Error),
}

impl Workload {
    /// Opens a trace and checks its format. The reading starts with the survey or the first batch.
    pub fn open(
        source: &Source,
        options: &ReadOptions,
        shaping: &Shaping,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let decoder = Decoder::open(source, options, shaping, progress)?;
        Self::new(decoder, source, options, shaping, None, progress)
    }

    pub(crate) fn new(
        decoder: Decoder,
        source: &Source,
        options: &ReadOptions,
        shaping: &Shaping,
        groups: Option<Groups>,
        progress: &Progress,
    ) -> Result<Self, Error> {
        shaping.check().map_err(|fault| fault.of(source))?;
        Ok(Self {
            state: State::Unread(decoder),
            source: source.clone(),
            options: options.clone(),
            shaping: shaping.clone(),
            groups,
            progress: progress.clone(),
            survey: None,
            notes: Notes::default(),
            expected: None,
            delivered: 0,
        })
    }

    /// The totals of the requests that [`next_batch`](Self::next_batch) gives.
    ///
    /// The first call reads the whole trace. Unless the shaping has a rate, it must come before
    /// the first batch.
    pub fn survey(&mut self) -> Result<&Survey, Error> {
        self.start(true);
        match (&self.survey, &self.state) {
            (_, State::Failed(error)) => Err(error.clone()),
            (Some(survey), _) => Ok(survey),
            (None, _) => Err(ShapingFault::LateSurvey.of(&self.source)),
        }
    }

    /// The next requests, at least one, or `None` at the end of a whole trace.
    ///
    /// Arrivals start at 0 and never decrease. Without a first pass, every request before a fault
    /// is given before the error. An error repeats on later calls.
    pub fn next_batch(&mut self) -> Result<Option<&[Request]>, Error> {
        Ok(self.next_requests()?.map(|requests| &requests.list[..]))
    }

    /// What was odd in the trace so far. A record counts once, however many users send it.
    pub fn anomalies(&self) -> &Anomalies {
        &self.notes.anomalies
    }

    pub(crate) fn notes(&self) -> Notes {
        self.notes
    }

    pub(crate) fn next_requests(&mut self) -> Result<Option<&Requests>, Error> {
        self.start(self.shaping.rate.is_some());
        let batches = match &mut self.state {
            State::Streaming(batches) => batches,
            State::Failed(error) => return Err(error.clone()),
            State::Unread(_) => unreachable!("the workload has started"),
        };
        while batches.advance()? {
            let count = batches.current().list.len() as u64;
            self.delivered += count;
            self.notes += batches.current().notes;
            if let Some(expected) = self.expected {
                self.progress.reach(self.delivered, expected);
            }
            if count > 0 {
                return Ok(Some(batches.current()));
            }
        }
        Ok(None)
    }

    fn start(&mut self, wants_survey: bool) {
        if !matches!(self.state, State::Unread(_)) {
            return;
        }
        let stand_in = State::Failed(ShapingFault::LateSurvey.of(&self.source));
        if let State::Unread(decoder) = mem::replace(&mut self.state, stand_in) {
            self.state = match self.assemble(decoder, wants_survey) {
                Ok(pipeline) => {
                    self.progress.begin(Pass::Streaming);
                    State::Streaming(shape::run_ahead(pipeline))
                }
                Err(error) => State::Failed(error),
            };
        }
    }

    fn assemble(&mut self, decoder: Decoder, wants_survey: bool) -> Result<Pipeline, Error> {
        let limit = self.shaping.limit.unwrap_or(u64::MAX);
        let (pipeline, survey) = if !self.shaping.phases.is_empty() {
            let phases = self.load_phases(decoder)?;
            let play = || -> Pipeline {
                Box::new(Limit { earlier: Box::new(phases.clone()), remaining: limit })
            };
            if !wants_survey {
                return Ok(play());
            }
            (play(), self.first_pass(play(), None)?)
        } else if let Some(users) = self.shaping.users {
            self.progress.begin(Pass::Loading);
            let one_user = self.one_user(decoder, u64::MAX);
            let overlay =
                Overlay::load(&self.source, one_user, users, self.shaping.seed, &mut self.notes)?;
            let merge =
                || -> Pipeline { Box::new(Limit { earlier: overlay.merge(), remaining: limit }) };
            self.expected = Some(overlay.requests().min(limit));
            if !wants_survey {
                return Ok(merge());
            }
            let is_whole = overlay.requests() <= limit;
            (merge(), if is_whole { overlay.survey() } else { self.first_pass(merge(), None)? })
        } else if wants_survey {
            self.read_twice(decoder, limit)?
        } else {
            return Ok(self.one_user(decoder, limit));
        };
        self.expected = Some(survey.sizes.requests());
        self.at_rate(pipeline, survey)
    }

    /// Reads each trace that a phase names, once. `decoder` has the workload's own.
    fn load_phases(&mut self, decoder: Decoder) -> Result<Phases, Error> {
        self.progress.begin(Pass::Loading);
        let (shaping, own) = (&self.shaping, &self.source);
        let (mut sources, mut reels, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let mut own_decoder = Some(decoder);
        for phase in &shaping.phases {
            let source = phase.trace.clone().map_or(own.clone(), Source::Path);
            let place = sources.iter().position(|known| *known == source).unwrap_or(sources.len());
            places.push(place);
            if place < sources.len() {
                continue;
            }
            let decoder = match own_decoder.take_if(|_| source == *own) {
                Some(decoder) => decoder,
                None => Decoder::open(&source, &self.options, shaping, &Progress::new())?,
            };
            let mut requests = shape::single_user(&source, decoder, shaping, self.groups.as_ref());
            if let Some(users) = shaping.users {
                requests =
                    Overlay::load(&source, requests, users, shaping.seed, &mut self.notes)?.merge();
            }
            reels.push(Reel::load(&source, requests, place, &mut self.notes)?);
            sources.push(source);
        }
        Phases::new(shaping.phases.iter().zip(places), reels).map_err(|fault| fault.of(own))
    }

    fn one_user(&self, mut decoder: Decoder, limit: u64) -> Pipeline {
        if self.shaping.keeps_count() {
            decoder.stop_after(limit);
        }
        let earlier =
            shape::single_user(&self.source, decoder, &self.shaping, self.groups.as_ref());
        Box::new(Limit { earlier, remaining: limit })
    }

    /// Surveys the requests of `decoder`, and returns a pipeline that gives them again.
    fn read_twice(
        &mut self,
        mut decoder: Decoder,
        limit: u64,
    ) -> Result<(Pipeline, Survey), Error> {
        if !decoder.is_cheap_to_reread() {
            let mut spool = Spool::new(&self.source);
            let survey = self.first_pass(self.one_user(decoder, limit), Some(&mut spool))?;
            spool.rewind()?;
            return Ok((Box::new(spool), survey));
        }
        if self.shaping.keeps_count() && self.groups.is_none() {
            decoder.skip_flows();
        }
        let survey = self.first_pass(self.one_user(decoder, limit), None)?;
        let decoder = Decoder::open(&self.source, &self.options, &self.shaping, &Progress::new())?;
        // A capture that is still being written may have grown since.
        Ok((self.one_user(decoder, survey.sizes.requests()), survey))
    }

    fn first_pass(
        &mut self,
        pipeline: Pipeline,
        mut spool: Option<&mut Spool>,
    ) -> Result<Survey, Error> {
        self.progress.begin(Pass::Surveying);
        let mut batches = shape::run_ahead(pipeline);
        let (mut sizes, mut span, mut seen) = (SizeCounter::default(), Nanos(0), 0);
        while batches.advance()? {
            let requests = batches.current();
            requests.list.iter().for_each(|request| sizes.add(request.size));
            span = requests.list.last().map_or(span, |last| last.arrival);
            seen += requests.list.len() as u64;
            if let Some(expected) = self.expected {
                self.progress.reach(seen, expected);
            }
            if let Some(spool) = &mut spool {
                // The second pass will not see the records.
                self.notes += requests.notes;
                spool.write(requests)?;
            }
        }
        Ok(Survey { sizes: sizes.sizes(), span })
    }

    /// Scales the pipeline and its survey to the rate that was asked for, and keeps the survey.
    fn at_rate(&mut self, mut pipeline: Pipeline, mut survey: Survey) -> Result<Pipeline, Error> {
        if let Some(rate) = self.shaping.rate.filter(|_| !survey.sizes.is_empty()) {
            let scale =
                TimeScale::to_reach(rate, &survey).map_err(|fault| fault.of(&self.source))?;
            survey.span = scale.apply(survey.span);
            pipeline = Box::new(Rate { earlier: pipeline, scale });
        }
        self.survey = Some(survey);
        Ok(pipeline)
    }
}

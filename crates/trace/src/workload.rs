//! Assembles the shaping stages, and takes a first pass where one is needed.

use std::mem;

use flexmesh_types::{Nanos, Request};

use crate::{
    Anomalies, Error, Pass, Progress, ReadOptions, Shaping, ShapingFault, Source, Survey,
    ahead::Ahead,
    decoder::Decoder,
    limits,
    shape::{self, Arrivals, Limit, Overlay, Pipeline, Rate, Requests, Spool, TimeScale},
    survey::SizeCounts,
};

/// The shaped requests of a trace, in order of arrival.
pub struct Workload {
    source: Source,
    options: ReadOptions,
    shaping: Shaping,
    progress: Progress,
    state: State,
    survey: Option<Survey>,
    anomalies: Anomalies,
    /// Known once the whole trace has been read, which also completes the anomalies.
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
        if shaping.users.is_some_and(|users| users.get() > limits::USERS) {
            return Err(ShapingFault::TooManyUsers.of(source));
        }
        Ok(Self {
            state: State::Unread(Decoder::open(source, options, progress)?),
            source: source.clone(),
            options: options.clone(),
            shaping: shaping.clone(),
            progress: progress.clone(),
            survey: None,
            anomalies: Anomalies::default(),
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
        self.start(self.shaping.rate.is_some());
        let batches = match &mut self.state {
            State::Streaming(batches) => batches,
            State::Failed(error) => return Err(error.clone()),
            State::Unread(_) => unreachable!("the workload has started"),
        };
        while batches.advance()? {
            let count = batches.current().list.len() as u64;
            self.delivered += count;
            match self.expected {
                Some(expected) => self.progress.reach(self.delivered, expected),
                None => self.anomalies += batches.current().anomalies,
            }
            if count > 0 {
                return Ok(Some(&batches.current().list));
            }
        }
        Ok(None)
    }

    /// What was odd in the trace so far. A record counts once, however many users send it.
    pub fn anomalies(&self) -> &Anomalies {
        &self.anomalies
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

    fn assemble(&mut self, mut decoder: Decoder, wants_survey: bool) -> Result<Pipeline, Error> {
        let limit = self.shaping.limit.unwrap_or(u64::MAX);
        let (pipeline, survey) = if let Some(users) = self.shaping.users {
            self.progress.begin(Pass::Loading);
            let arrivals = Box::new(Arrivals::new(decoder));
            let overlay = Overlay::load(
                &self.source,
                arrivals,
                users,
                self.shaping.seed,
                &mut self.anomalies,
            )?;
            let merge =
                || -> Pipeline { Box::new(Limit { earlier: overlay.merge(), remaining: limit }) };
            self.expected = Some(overlay.requests().min(limit));
            if !wants_survey {
                return Ok(merge());
            }
            let is_whole = overlay.requests() <= limit;
            (merge(), if is_whole { overlay.survey() } else { self.first_pass(merge(), None)? })
        } else {
            decoder.stop_after(limit);
            if !wants_survey {
                return Ok(Box::new(Arrivals::new(decoder)));
            }
            self.read_twice(decoder)?
        };
        self.expected = Some(survey.requests);
        self.at_rate(pipeline, survey)
    }

    /// Surveys the requests of `decoder`, and returns a pipeline that gives them again.
    fn read_twice(&mut self, decoder: Decoder) -> Result<(Pipeline, Survey), Error> {
        let mut spool = (!decoder.is_cheap_to_reread()).then(|| Spool::new(&self.source));
        let survey = self.first_pass(Box::new(Arrivals::new(decoder)), spool.as_mut())?;
        if let Some(spool) = spool {
            return Ok((spool.play()?, survey));
        }
        let mut decoder = Decoder::open(&self.source, &self.options, &Progress::new())?;
        // A capture that is still being written may have grown since.
        decoder.stop_after(survey.requests);
        Ok((Box::new(Arrivals::new(decoder)), survey))
    }

    fn first_pass(
        &mut self,
        pipeline: Pipeline,
        mut spool: Option<&mut Spool>,
    ) -> Result<Survey, Error> {
        self.progress.begin(Pass::Surveying);
        let mut batches = shape::run_ahead(pipeline);
        let (mut sizes, mut span, mut seen) = (SizeCounts::default(), Nanos(0), 0);
        while batches.advance()? {
            let Requests { list, anomalies } = batches.current();
            self.anomalies += *anomalies;
            list.iter().for_each(|request| sizes.add(request.size, 1));
            span = list.last().map_or(span, |last| last.arrival);
            seen += list.len() as u64;
            if let Some(expected) = self.expected {
                self.progress.reach(seen, expected);
            }
            if let Some(spool) = &mut spool {
                spool.write(list)?;
            }
        }
        Ok(Survey::new(sizes.into_histogram(), span))
    }

    /// Scales the pipeline and its survey to the rate that was asked for, and keeps the survey.
    fn at_rate(&mut self, mut pipeline: Pipeline, mut survey: Survey) -> Result<Pipeline, Error> {
        if let Some(rate) = self.shaping.rate.filter(|_| survey.requests > 0) {
            let scale =
                TimeScale::to_reach(rate, &survey).map_err(|fault| fault.of(&self.source))?;
            survey.span = scale.apply(survey.span);
            pipeline = Box::new(Rate { earlier: pipeline, scale });
        }
        self.survey = Some(survey);
        Ok(pipeline)
    }
}

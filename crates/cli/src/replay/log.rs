use flexmesh_model::{History, Observer, Served};
use flexmesh_types::Picos;

use crate::{decimal, output_file::OutputFile};

/// What is kept of the single requests, whichever back end serves them.
pub struct Log {
    /// The file of `--log`. The first failure to write takes its place.
    file: Option<anyhow::Result<OutputFile>>,
    row: Vec<u8>,
    history: Option<History>,
}

impl Log {
    /// `None` if there is nothing to keep.
    pub fn new(mut file: Option<OutputFile>, history: bool) -> anyhow::Result<Option<Self>> {
        if let Some(file) = &mut file {
            file.write(b"request,flow,bytes,core,arrival_ns,start_ns,finish_ns,release_ns\n")?;
        }
        let (wanted, history) = (file.is_some() || history, history.then(History::default));
        Ok(wanted.then(|| Self { file: file.map(Ok), row: Vec::new(), history }))
    }

    pub fn commit(self) -> anyhow::Result<Option<History>> {
        self.file.transpose()?.map(OutputFile::commit).transpose()?;
        Ok(self.history)
    }
}

impl Observer for &mut Log {
    fn released(&mut self, served: &Served, release: Picos) {
        self.history.as_mut().released(served, release);
        let Some(Ok(file)) = &mut self.file else { return };
        let &Served { job, core, start, finish } = served;
        self.row.clear();
        for count in [job.number, job.flow.0, job.size.0, core as u64] {
            decimal::push::<0>(&mut self.row, count, b',');
        }
        for (time, end) in [(job.arrival, b','), (start, b','), (finish, b','), (release, b'\n')] {
            decimal::push::<3>(&mut self.row, time.0, end);
        }
        if let Err(error) = file.write(&self.row) {
            self.file = Some(Err(error));
        }
    }
}

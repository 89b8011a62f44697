use flexmesh_model::{Observer, Served};
use flexmesh_types::Picos;

use crate::{decimal, output_file::OutputFile};

/// The file of `--log`: one row for each request, in the order of release.
pub struct Log {
    /// The first failure to write takes the file's place.
    file: anyhow::Result<OutputFile>,
    row: Vec<u8>,
}

impl Log {
    pub fn new(mut file: OutputFile) -> anyhow::Result<Self> {
        file.write(b"request,flow,bytes,core,arrival_ns,start_ns,finish_ns,release_ns\n")?;
        Ok(Self { file: Ok(file), row: Vec::new() })
    }

    pub fn commit(self) -> anyhow::Result<()> {
        self.file?.commit()
    }
}

impl Observer for &mut Log {
    fn released(&mut self, &Served { job, core, start, finish }: &Served, release: Picos) {
        let Ok(file) = &mut self.file else { return };
        self.row.clear();
        for count in [job.number, job.flow.0, job.size.0, core as u64] {
            decimal::push::<0>(&mut self.row, count, b',');
        }
        for (time, end) in [(job.arrival, b','), (start, b','), (finish, b','), (release, b'\n')] {
            decimal::push::<3>(&mut self.row, time.0, end);
        }
        if let Err(error) = file.write(&self.row) {
            self.file = Err(error);
        }
    }
}

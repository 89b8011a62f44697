use flexmesh_model::{Observer, Served};
use flexmesh_types::Picos;

use crate::output_file::OutputFile;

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
            push_decimal::<0>(&mut self.row, count, b',');
        }
        for (time, end) in [(job.arrival, b','), (start, b','), (finish, b','), (release, b'\n')] {
            push_decimal::<3>(&mut self.row, time.0, end);
        }
        if let Err(error) = file.write(&self.row) {
            self.file = Err(error);
        }
    }
}

/// Appends `value` / 10^`PLACES` exactly, without trailing zeros, and then `end`.
fn push_decimal<const PLACES: u32>(row: &mut Vec<u8>, value: u64, end: u8) {
    let one = 10_u64.pow(PLACES);
    let mut digits = itoa::Buffer::new();
    row.extend(digits.format(value / one).as_bytes());
    if !value.is_multiple_of(one) {
        row.push(b'.');
        // Adding one keeps the fraction's leading zeros.
        row.extend(digits.format(one + value % one)[1..].trim_end_matches('0').as_bytes());
    }
    row.push(end);
}

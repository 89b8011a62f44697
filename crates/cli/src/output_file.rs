//! Files that the commands write.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use atomic_write_file::AtomicWriteFile;
use flexmesh_trace::Source;
use same_file::Handle;

use crate::usage::wrong_usage;

/// A file that appears whole at [`OutputFile::commit`], or not at all.
pub struct OutputFile {
    writer: BufWriter<Box<dyn Write + Send>>,
    path: PathBuf,
    /// On Linux it has no name until the commit, so even a killed run leaves nothing. Absent for a
    /// device or a pipe, which is written in place.
    draft: Option<AtomicWriteFile>,
}

impl OutputFile {
    /// Starts the file, unless it is one of the `inputs`. `-` is standard output.
    pub fn create<'a>(
        path: &Path,
        inputs: impl IntoIterator<Item = &'a Source>,
    ) -> anyhow::Result<Self> {
        let is_it = |input: &Source| {
            let input = match input {
                Source::Stdin => Handle::stdin(),
                Source::Path(input) if input.is_file() => Handle::from_path(input),
                Source::Path(_) => return false,
            };
            matches!((input, Handle::from_path(path)), (Ok(input), Ok(output)) if input == output)
        };
        if path.is_file() && inputs.into_iter().any(is_it) {
            let path = path.display();
            return Err(wrong_usage(format!("{path} is also an input; write to another file")));
        }
        Self::start(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn start(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::new(io::stdout(), "standard output".into(), None));
        } else if path.exists() && !path.is_file() {
            return Ok(Self::new(File::create(path)?, path.into(), None));
        }
        // Follow a link, so that the file behind it is replaced.
        let draft = AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path))?;
        Ok(Self::new(draft.try_clone()?, path.into(), Some(draft)))
    }

    fn new(
        writer: impl Write + Send + 'static,
        path: PathBuf,
        draft: Option<AtomicWriteFile>,
    ) -> Self {
        Self { writer: BufWriter::with_capacity(1 << 18, Box::new(writer)), path, draft }
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        self.writer.write_all(bytes).with_context(|| self.failure())
    }

    pub fn commit(mut self) -> anyhow::Result<()> {
        self.writer.flush().with_context(|| self.failure())?;
        let Some(draft) = self.draft.take() else { return Ok(()) };
        draft.commit().with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}

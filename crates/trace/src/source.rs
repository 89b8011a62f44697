//! Where a trace comes from.

use std::{fmt, path::PathBuf};

/// A file or standard input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Standard input, which the path `-` stands for.
    Stdin,
    /// A file or a named pipe.
    Path(PathBuf),
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        if path.as_os_str() == "-" { Self::Stdin } else { Self::Path(path) }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.pad("standard input"),
            Self::Path(path) => path.display().fmt(f),
        }
    }
}

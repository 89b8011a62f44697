//! A listening socket that only its user can reach, and that leaves no file behind.

use std::{
    fs,
    io::{self, ErrorKind},
    os::{
        fd::OwnedFd,
        unix::{
            fs::{FileTypeExt, MetadataExt},
            net::UnixListener,
        },
    },
    path::{Path, PathBuf},
};

use rustix::{
    fs::Mode,
    io::Errno,
    net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType},
};

const BACKLOG: i32 = 16;

/// Why a path cannot be served on.
#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    /// Another server listens there.
    #[error("another server is listening on this socket")]
    Live,
    /// Something else has that name.
    #[error("this exists, and is not a socket")]
    NotASocket,
    /// The system has refused.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A socket's name. Dropping it removes the name, unless another file has taken it.
pub struct SocketFile {
    path: PathBuf,
    inode: u64,
}

/// Listens at `path`, in place of any socket that a dead server has left there.
pub fn listen(path: &Path) -> Result<(UnixListener, SocketFile), ListenError> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
        Ok(file) if !file.file_type().is_socket() => return Err(ListenError::NotASocket),
        Ok(_) if is_live(path)? => return Err(ListenError::Live),
        Ok(_) => fs::remove_file(path)?,
    }
    let listener = bind_privately(path)?;
    Ok((listener, SocketFile { path: path.into(), inode: fs::symlink_metadata(path)?.ino() }))
}

fn is_live(path: &Path) -> io::Result<bool> {
    match net::connect(socket(SocketFlags::NONBLOCK)?, &SocketAddrUnix::new(path)?) {
        Ok(()) | Err(Errno::AGAIN) => Ok(true),
        Err(Errno::CONNREFUSED) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

fn bind_privately(path: &Path) -> io::Result<UnixListener> {
    let socket = socket(SocketFlags::empty())?;
    // Linux gives the file the socket's mode, so it is never open to others, even for a moment.
    rustix::fs::fchmod(&socket, Mode::RUSR | Mode::WUSR)?;
    net::bind(&socket, &SocketAddrUnix::new(path)?)?;
    net::listen(&socket, BACKLOG)?;
    Ok(socket.into())
}

fn socket(flags: SocketFlags) -> io::Result<OwnedFd> {
    let flags = flags | SocketFlags::CLOEXEC;
    Ok(net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?)
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        if fs::symlink_metadata(&self.path).is_ok_and(|file| file.ino() == self.inode) {
            // The next server replaces a file that stays.
            _ = fs::remove_file(&self.path);
        }
    }
}

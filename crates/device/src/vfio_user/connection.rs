//! A client's end of the socket. Every call ends in time, and the first fault ends the connection.

use std::{
    io::{self, ErrorKind},
    net::Shutdown,
    os::{
        fd::{BorrowedFd, OwnedFd},
        unix::net::UnixStream,
    },
    time::Duration,
};

use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use zerocopy::FromBytes;

use super::wire::{self, Command, Header, flag};
use crate::Cause;

/// With the three seconds that the driver gives a stuck card, it stays under five.
const PATIENCE: Duration = Duration::from_millis(1500);

pub struct Connection {
    socket: UnixStream,
    last_id: u16,
    fault: Option<ErrorKind>,
}

impl Connection {
    pub fn open(path: &str) -> Result<Self, Cause> {
        let socket = connect(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => Cause::NoServer(error),
            ErrorKind::WouldBlock => Cause::Silent,
            _ => Cause::during("connect")(error),
        })?;
        Ok(Self { socket, last_id: 0, fault: None })
    }

    /// Between calls, it is readable only if the server has hung up or spoken out of turn.
    pub fn alarm(&self) -> Result<OwnedFd, Cause> {
        self.socket.try_clone().map(OwnedFd::from).map_err(Cause::during("watch the socket"))
    }

    /// What set off the alarm.
    pub fn alarm_cause(&mut self) -> Cause {
        let out_of_turn = |socket: &_| wire::receive(socket).map(drop);
        self.attempt(out_of_turn).err().unwrap_or_else(|| self.end(ErrorKind::InvalidData))
    }

    /// Sends a command that needs no reply. The server still takes commands in their order.
    pub fn post(&mut self, command: Command, body: [&[u8]; 2]) -> Result<(), Cause> {
        let header = self.header(command, flag::NO_REPLY);
        self.attempt(|socket| wire::send(socket, header, body, None))
    }

    /// Sends a command, to do `step`, and gives the start of its reply.
    pub fn call<Reply: FromBytes>(
        &mut self,
        step: &'static str,
        command: Command,
        body: [&[u8]; 2],
        descriptor: Option<BorrowedFd>,
    ) -> Result<Reply, Cause> {
        let sent = self.header(command, flag::COMMAND);
        self.attempt(|socket| wire::send(socket, sent, body, descriptor))?;
        let wire::Message { header, body, .. } = self.attempt(wire::receive)?;
        let heading = (header.id, header.command, header.flags & flag::TYPE);
        if heading != (sent.id, sent.command, flag::REPLY) {
            return Err(self.end(ErrorKind::InvalidData));
        }
        if header.flags & flag::ERROR != 0 {
            return Err(Cause::during(step)(match header.errno {
                0 => io::Error::other("the server refuses"),
                errno => io::Error::from_raw_os_error(errno.cast_signed()),
            }));
        }
        let (reply, _) =
            Reply::read_from_prefix(&body).map_err(|_| self.end(ErrorKind::InvalidData))?;
        Ok(reply)
    }

    fn header(&mut self, command: Command, flags: u32) -> Header {
        self.last_id = self.last_id.wrapping_add(1);
        Header { id: self.last_id, command: command as u16, flags, ..Header::default() }
    }

    fn attempt<T>(&mut self, io: impl FnOnce(&UnixStream) -> io::Result<T>) -> Result<T, Cause> {
        match self.fault {
            Some(fault) => Err(self.end(fault)),
            None => io(&self.socket).map_err(|error| self.end(error.kind())),
        }
    }

    /// Hangs up, which sets off the alarm and makes the server reset its card.
    fn end(&mut self, fault: ErrorKind) -> Cause {
        self.fault = Some(fault);
        // It fails only on a socket that is closed already.
        let _ = self.socket.shutdown(Shutdown::Both);
        match fault {
            ErrorKind::WouldBlock => Cause::Silent,
            ErrorKind::InvalidData => Cause::Garbled,
            ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
                Cause::Closed
            }
            other => Cause::during("use the socket")(other),
        }
    }
}

/// The timeouts come first, since connecting blocks while a server's backlog is full.
fn connect(path: &str) -> io::Result<UnixStream> {
    let (family, kind) = (AddressFamily::UNIX, SocketType::STREAM);
    let socket = rustix::net::socket_with(family, kind, SocketFlags::CLOEXEC, None)?;
    let socket = UnixStream::from(socket);
    socket.set_read_timeout(Some(PATIENCE))?;
    socket.set_write_timeout(Some(PATIENCE))?;
    rustix::net::connect(&socket, &SocketAddrUnix::new(path)?)?;
    Ok(socket)
}

//! Serves a [`Card`] as a PCI function over vfio-user, to our driver or to QEMU.

mod commands;
mod config;
mod function;
mod mappings;
mod socket;

use std::{
    convert::Infallible,
    io,
    os::unix::net::{UnixListener, UnixStream},
};

use flexmesh_device::vfio_user::wire::{self, Header, flag};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use self::function::Function;
pub use self::socket::{ListenError, SocketFile, listen};
use crate::Card;

/// The card and the client take turns, and neither's turn is longer than this.
const CYCLES_A_TURN: u64 = 256;
const COMMANDS_A_TURN: usize = 64;

/// Serves one client after another, until no more can be accepted. Each finds the card reset, with
/// no key, memory or interrupt of the last. The thread sleeps while the card is idle.
pub fn serve(listener: &UnixListener, card: &mut Card) -> io::Result<Infallible> {
    loop {
        let (client, _) = listener.accept()?;
        // However a client leaves, the next is served.
        let Err(_) = attend(&client, &mut Function::new(card));
    }
}

fn attend(client: &UnixStream, function: &mut Function) -> io::Result<Infallible> {
    loop {
        for _ in 0..COMMANDS_A_TURN {
            if !function.is_idle() && !is_readable(client)? {
                break;
            }
            answer(client, function)?;
        }
        function.run(CYCLES_A_TURN);
    }
}

fn is_readable(client: &UnixStream) -> io::Result<bool> {
    let look = || poll(&mut [PollFd::new(client, PollFlags::IN)], Some(&Timespec::default()));
    Ok(rustix::io::retry_on_intr(look)? > 0)
}

fn answer(client: &UnixStream, function: &mut Function) -> io::Result<()> {
    let message = wire::receive(client)?;
    let asked = message.header;
    if asked.flags & flag::TYPE != flag::COMMAND {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let (flags, errno, body) = match commands::carry_out(function, message) {
        _ if asked.flags & flag::NO_REPLY != 0 => return Ok(()),
        Ok(body) => (flag::REPLY, 0, body),
        Err(errno) => (flag::REPLY | flag::ERROR, errno.raw_os_error() as u32, Vec::new()),
    };
    wire::send(client, Header { flags, errno, ..asked }, [&body, &[]], None)
}

//! The messages of vfio-user 0.1, as QEMU's `docs/interop/vfio-user.rst` specifies them.
//!
//! Fields have the specification's meaning, and the host's byte order.

#![allow(missing_docs)]

use std::{
    io::{self, IoSlice, IoSliceMut, Read},
    mem::MaybeUninit,
    os::{
        fd::{BorrowedFd, OwnedFd},
        unix::net::UnixStream,
    },
};

use rustix::{
    cmsg_space,
    io::retry_on_intr,
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
    },
};
use zerocopy::{FromBytes, Immutable, IntoBytes};
use zeroize::Zeroizing;

pub const VERSION: Version = Version { major: 0, minor: 1 };
/// Follows a [`Version`]. It leaves every capability at its default, so one descriptor a message.
pub const CAPABILITIES: &[u8] = b"{\"capabilities\":{}}\0";
/// The default `max_data_xfer_size`, and the fields ahead of the data.
const MAX_BODY: usize = (1 << 20) + size_of::<RegionAccess>();

/// In [`Header::flags`].
pub mod flag {
    pub const TYPE: u32 = 0xf;
    pub const COMMAND: u32 = 0;
    pub const REPLY: u32 = 1;
    pub const NO_REPLY: u32 = 1 << 4;
    pub const ERROR: u32 = 1 << 5;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u16)]
pub enum Command {
    Version = 1,
    DmaMap = 2,
    DmaUnmap = 3,
    DeviceInfo = 4,
    RegionInfo = 5,
    IrqInfo = 7,
    SetIrqs = 8,
    RegionRead = 9,
    RegionWrite = 10,
    Reset = 13,
}

macro_rules! layouts {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, FromBytes, Immutable, IntoBytes)]
        #[repr(C)]
        pub struct $name {
            $(pub $field: $type),*
        }
    )*};
}

layouts! {
    Header { id: u16, command: u16, size: u32, flags: u32, errno: u32 }
    Version { major: u16, minor: u16 }
    DmaMap { argsz: u32, flags: u32, offset: u64, address: u64, size: u64 }
    DmaUnmap { argsz: u32, flags: u32, address: u64, size: u64 }
    DeviceInfo { argsz: u32, flags: u32, regions: u32, irqs: u32 }
    RegionInfo { argsz: u32, flags: u32, index: u32, cap_offset: u32, size: u64, offset: u64 }
    IrqInfo { argsz: u32, flags: u32, index: u32, count: u32 }
    SetIrqs { argsz: u32, flags: u32, index: u32, start: u32, count: u32 }
    RegionAccess { offset: u64, region: u32, count: u32 }
}

/// The `argsz` of a layout that nothing follows.
pub const fn argsz<T>() -> u32 {
    size_of::<T>() as u32
}

pub struct Message {
    pub header: Header,
    /// Keys pass through here.
    pub body: Zeroizing<Vec<u8>>,
    pub descriptor: Option<OwnedFd>,
}

/// Sends `fields` and then `data` under `header`, whose size it fills in.
pub fn send(
    socket: &UnixStream,
    header: Header,
    [fields, data]: [&[u8]; 2],
    descriptor: Option<BorrowedFd>,
) -> io::Result<()> {
    let header = Header { size: argsz::<Header>() + (fields.len() + data.len()) as u32, ..header };
    let mut space = [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if descriptor.is_some() {
        control.push(SendAncillaryMessage::ScmRights(descriptor.as_slice()));
    }
    let mut rest = &mut [header.as_bytes(), fields, data].map(IoSlice::new)[..];
    while !rest.is_empty() {
        let sent = retry_on_intr(|| sendmsg(socket, rest, &mut control, SendFlags::NOSIGNAL))?;
        IoSlice::advance_slices(&mut rest, sent);
        control.clear();
    }
    Ok(())
}

/// Receives one message. A closed socket is `UnexpectedEof`, and an absurd size `InvalidData`.
pub fn receive(mut socket: &UnixStream) -> io::Result<Message> {
    let mut header = Header::default();
    let mut space = [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let start = &mut [IoSliceMut::new(header.as_mut_bytes())];
    let got = retry_on_intr(|| recvmsg(socket, start, &mut control, RecvFlags::CMSG_CLOEXEC))?;
    let descriptor = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    socket.read_exact(&mut header.as_mut_bytes()[got.bytes..])?;
    let len = (header.size as usize).checked_sub(size_of::<Header>());
    let len = len.filter(|&len| len <= MAX_BODY).ok_or(io::ErrorKind::InvalidData)?;
    let mut body = Zeroizing::new(vec![0; len]);
    socket.read_exact(&mut body)?;
    Ok(Message { header, body, descriptor })
}

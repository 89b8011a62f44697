//! A served card, and a client that sends whatever it is told to.

use std::{
    fs::File,
    os::{fd::AsFd, unix::net::UnixStream},
    path::PathBuf,
    thread,
};

use flexmesh_device::{
    CoreIdentity, CoreSize,
    interface::CoreCipher,
    vfio_user::wire::{self, Command, DmaMap, Header, RegionAccess},
};
use flexmesh_emulator::{Card, Link, server};
use rustix::io::Errno;
use tempfile::TempDir;
pub use vfio_bindings::bindings::vfio::{
    VFIO_PCI_BAR0_REGION_INDEX as BAR, VFIO_PCI_CONFIG_REGION_INDEX as CONFIG,
};
use zerocopy::IntoBytes;

pub struct Served {
    pub path: PathBuf,
    _folder: TempDir,
}

pub struct Client(pub UnixStream);

impl Served {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("card.sock");
        let (listener, file) = server::listen(&path).unwrap();
        thread::spawn(move || {
            let _file = file;
            let core = CoreIdentity { cipher: CoreCipher::RoccaS, size: CoreSize::L };
            server::serve(&listener, &mut Card::new(&[core], Link::default()).unwrap())
        });
        Self { path, _folder: folder }
    }

    pub fn connect(&self) -> Client {
        Client(UnixStream::connect(&self.path).unwrap())
    }
}

impl Client {
    pub fn call(
        &self,
        command: u16,
        body: [&[u8]; 2],
        file: Option<&File>,
    ) -> Result<Vec<u8>, Errno> {
        let header = Header { command, ..Header::default() };
        wire::send(&self.0, header, body, file.map(File::as_fd)).unwrap();
        let reply = wire::receive(&self.0).unwrap();
        match reply.header.errno {
            0 => Ok(reply.body.to_vec()),
            errno => Err(Errno::from_raw_os_error(errno as i32)),
        }
    }

    pub fn try_read(&self, region: u32, offset: u64, count: u32) -> Result<Vec<u8>, Errno> {
        let access = RegionAccess { offset, region, count };
        self.call(Command::RegionRead as u16, [access.as_bytes(), &[]], None)
    }

    pub fn read(&self, region: u32, offset: impl Into<u64>) -> u32 {
        u32::from_le_bytes(*self.try_read(region, offset.into(), 4).unwrap().last_chunk().unwrap())
    }

    pub fn write(&self, region: u32, offset: impl Into<u64>, value: u32) {
        let access = RegionAccess { offset: offset.into(), region, count: 4 };
        let body = [access.as_bytes(), &value.to_le_bytes()];
        self.call(Command::RegionWrite as u16, body, None).unwrap();
    }

    pub fn map(&self, map: DmaMap, file: &File) -> Result<(), Errno> {
        self.call(Command::DmaMap as u16, [map.as_bytes(), &[]], Some(file)).map(drop)
    }
}

//! A function behind rust-vmm's vfio-user server, which shares no code with our client.

use std::{
    fs::File,
    io,
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

use flexmesh_device::{Bus, OpenError};
use tempfile::TempDir;
use vfio_bindings::bindings::vfio::*;
use vfio_user::{DmaMapFlags, DmaUnmapFlags, IrqInfo, Server, ServerBackend, ServerRegion};

pub const OUR_IDS: [u8; 4] = [0x34, 0x12, 0xe5, 0xf1];

#[derive(Default)]
pub struct Seen {
    /// Each command that changes the function.
    pub changes: Vec<String>,
    pub memory: Option<(u64, File)>,
    pub eventfd: Option<File>,
    pub refuses: bool,
    ids: [u8; 4],
    register: [u8; 4],
}

#[derive(Clone)]
pub struct Peer(Arc<Mutex<Seen>>);

impl Peer {
    pub fn open(ids: [u8; 4], resettable: bool) -> (Self, Result<Box<dyn Bus>, OpenError>) {
        let region = |_| ServerRegion {
            region_info: Default::default(),
            sparse_areas: vec![],
            mmap_fd: None,
        };
        let regions = (0..VFIO_PCI_NUM_REGIONS).map(region).collect();
        let irqs = (0..VFIO_PCI_NUM_IRQS).map(|index| IrqInfo { index, flags: 0, count: 1 });
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("card.sock");
        let server = Server::new(&path, resettable, irqs.collect(), regions).unwrap();
        let peer = Self(Arc::new(Mutex::new(Seen { ids, ..Seen::default() })));
        let mut backend = peer.clone();
        thread::spawn(move || server.run(&mut backend));
        (peer, flexmesh_device::open(path.to_str().unwrap()))
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap()
    }

    fn change(&self, what: String) -> io::Result<MutexGuard<'_, Seen>> {
        let mut seen = self.seen();
        seen.changes.push(what);
        if seen.refuses { Err(io::ErrorKind::Other.into()) } else { Ok(seen) }
    }
}

impl ServerBackend for Peer {
    fn region_read(&mut self, region: u32, _: u64, data: &mut [u8]) -> io::Result<()> {
        let seen = self.seen();
        let config = region == VFIO_PCI_CONFIG_REGION_INDEX;
        data.copy_from_slice(if config { &seen.ids } else { &seen.register });
        if seen.refuses { Err(io::ErrorKind::Other.into()) } else { Ok(()) }
    }

    fn region_write(&mut self, region: u32, offset: u64, data: &[u8]) -> io::Result<()> {
        let mut seen = self.change(format!("write {region} {offset} {data:?}"))?;
        seen.register = data.try_into().unwrap_or_default();
        Ok(())
    }

    fn dma_map(
        &mut self,
        flags: DmaMapFlags,
        offset: u64,
        address: u64,
        size: u64,
        file: Option<File>,
    ) -> io::Result<()> {
        let what = format!("map {} {offset} {size}", flags.bits());
        self.change(what)?.memory = file.map(|file| (address, file));
        Ok(())
    }

    fn dma_unmap(&mut self, _: DmaUnmapFlags, _: u64, _: u64) -> io::Result<()> {
        self.change("unmap".into()).map(drop)
    }

    fn reset(&mut self) -> io::Result<()> {
        self.change("reset".into()).map(drop)
    }

    fn set_irqs(
        &mut self,
        index: u32,
        _: u32,
        start: u32,
        count: u32,
        mut files: Vec<File>,
    ) -> io::Result<()> {
        self.change(format!("route {index} {start} {count}"))?.eventfd = files.pop();
        Ok(())
    }
}

//! What the card can reach, and what one client leaves for the next.

use std::{fs::File, os::unix::fs::FileExt};

use flexmesh_device::{
    interface::{Completion, CoreCipher, Descriptor, Status, register},
    pci,
    vfio_user::wire::{Command, DmaMap, DmaUnmap},
};
use rustix::io::Errno;
use zerocopy::IntoBytes;

use crate::client::{BAR, CONFIG, Client, Served};

const PAGE: u32 = 4096;
/// The window has a page each for descriptors, completions and the frame.
const COMPLETIONS: u32 = PAGE;
const FRAME: u32 = 2 * PAGE;
const WINDOW: u32 = 0x10_0000;

struct Host {
    client: Client,
    file: File,
}

fn page(offset: u32) -> DmaMap {
    let (address, offset) = ((WINDOW + offset).into(), offset.into());
    DmaMap { flags: 3, offset, address, size: PAGE.into(), ..DmaMap::default() }
}

impl Host {
    /// Maps the window page by page, as a guest does. It asks for no reset.
    fn new(served: &Served) -> Self {
        let (client, file) = (served.connect(), tempfile::tempfile().unwrap());
        file.set_len(3 * u64::from(PAGE)).unwrap();
        for offset in [0, COMPLETIONS, FRAME] {
            client.map(page(offset), &file).unwrap();
        }
        client.write(CONFIG, pci::COMMAND, (pci::MEMORY_SPACE | pci::BUS_MASTER).into());
        while client.read(BAR, register::READY) != 1 {}
        client.write(BAR, register::WINDOW_LOW, WINDOW);
        client.write(BAR, register::WINDOW_BYTES, 3 * PAGE);
        client.write(BAR, register::COMPLETION_RING, COMPLETIONS);
        client.write(BAR, register::RING_ENTRIES, 16);
        Self { client, file }
    }

    fn load_key(&self) -> &Self {
        (0..8).for_each(|word| self.client.write(BAR, register::KEY_DATA, word));
        self.client.write(BAR, register::KEY_COMMIT, 32 << 16);
        self
    }

    /// How a first request, under key 0, is reported within some thousands of cycles.
    fn seal(&self) -> Option<Status> {
        let descriptor = Descriptor {
            frame: FRAME,
            message_bits: 256,
            cipher: CoreCipher::RoccaS as u8,
            nonce_bytes: 16,
            tag_bytes: 32,
            ..Descriptor::default()
        };
        self.file.write_all_at(&descriptor.to_bytes(), 0).unwrap();
        self.client.write(BAR, register::DOORBELL, 1);
        // Each read takes the card's time.
        (0..100).for_each(|_| _ = self.client.read(BAR, register::READY));
        let mut bytes = [0; 32];
        self.file.read_exact_at(&mut bytes, COMPLETIONS.into()).unwrap();
        Status::from_repr(Completion::from_bytes(&bytes).status as u8)
    }

    fn unmap(&self, offset: u32, size: u32) -> Result<(), Errno> {
        let (address, size) = (page(offset).address, size.into());
        let unmap = DmaUnmap { address, size, ..DmaUnmap::default() };
        self.client.call(Command::DmaUnmap as u16, [unmap.as_bytes(), &[]], None).map(drop)
    }
}

#[test]
fn next_client_finds_no_key_of_the_last() {
    let served = Served::new();
    assert_eq!(Host::new(&served).load_key().seal(), Some(Status::Done));
    assert_eq!(Host::new(&served).seal(), Some(Status::BadKey));
}

#[test]
fn page_that_is_unmapped_or_read_only_is_out_of_reach() {
    let served = Served::new();
    for is_mapped in [false, true] {
        let host = Host::new(&served);
        host.unmap(FRAME, PAGE).unwrap();
        if is_mapped {
            host.client.map(DmaMap { flags: 1, ..page(FRAME) }, &host.file).unwrap();
        }
        assert_eq!(host.load_key().seal(), Some(Status::DmaError));
    }
}

#[test]
fn card_that_is_no_bus_master_writes_nothing() {
    let served = Served::new();
    let host = Host::new(&served);
    host.client.write(CONFIG, pci::COMMAND, pci::MEMORY_SPACE.into());
    assert_eq!(host.load_key().seal(), None);
}

#[test]
fn mapping_may_not_overlap_wrap_or_pass_the_end_of_its_file() {
    let served = Served::new();
    let host = Host::new(&served);
    let map = |map| host.client.map(map, &host.file);
    assert_eq!(map(page(FRAME)), Err(Errno::EXIST));
    assert_eq!(map(page(3 * PAGE)), Err(Errno::INVAL));
    assert_eq!(map(DmaMap { address: u64::MAX - 4095, ..page(0) }), Err(Errno::INVAL));
    assert_eq!(map(DmaMap { address: 1, ..page(0) }), Err(Errno::INVAL));
}

#[test]
fn unmapping_may_cover_many_mappings_but_split_none() {
    let served = Served::new();
    let host = Host::new(&served);
    assert_eq!(host.unmap(0, PAGE + 4), Err(Errno::INVAL));
    assert_eq!(host.unmap(4, PAGE - 4), Err(Errno::INVAL));
    assert_eq!(host.unmap(PAGE, 100 * PAGE), Ok(()));
    let again = [0, COMPLETIONS, FRAME].map(|offset| host.client.map(page(offset), &host.file));
    assert_eq!(again, [Err(Errno::EXIST), Ok(()), Ok(())]);
}

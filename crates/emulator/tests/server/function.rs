//! The PCI function, as a bus scan would find it, and the server's manners.

use std::io::{Read, Write};

use flexmesh_device::{
    interface::{limit, register},
    pci,
    vfio_user::wire::Command,
};
use rustix::io::Errno;
use vfio_bindings::bindings::vfio::VFIO_PCI_MSIX_IRQ_INDEX;

use crate::client::{BAR, CONFIG, Client, Served};

const EXPRESS_ID: u8 = 0x10;
const MSIX_ID: u8 = 0x11;

fn capability(client: &Client, id: u8) -> u32 {
    let mut at = client.read(CONFIG, 0x34_u32);
    while client.read(CONFIG, at) as u8 != id {
        at = client.read(CONFIG, at) >> 8 & 0xff;
        assert_ne!(at, 0, "there is no capability {id}");
    }
    at
}

#[test]
fn independent_client_finds_the_card() {
    let served = Served::new();
    let mut client = vfio_user::Client::new(&served.path).unwrap();
    assert_eq!(client.region(BAR).unwrap().size, 8192);
    assert_eq!(client.get_irq_info(VFIO_PCI_MSIX_IRQ_INDEX).unwrap().count, 1);
    let mut word = [0; 4];
    client.region_read(CONFIG, 0, &mut word).unwrap();
    assert_eq!(word, [0x34, 0x12, 0xe5, 0xf1]);
    client.region_write(CONFIG, pci::COMMAND, &pci::MEMORY_SPACE.to_le_bytes()).unwrap();
    client.region_read(BAR, register::IDENTITY.into(), &mut word).unwrap();
    assert_eq!(&word, b"MXLF");
}

#[test]
fn bar_tells_its_size_and_holds_a_masked_vector() {
    let served = Served::new();
    let client = served.connect();
    for offset in [0x00_u32, 0x10] {
        client.write(CONFIG, offset, u32::MAX);
    }
    assert_eq!(client.read(CONFIG, 0x00_u32), 0xf1e5_1234);
    assert_eq!(client.read(CONFIG, 0x10_u32), 0xffff_e004);
    client.write(CONFIG, pci::COMMAND, pci::MEMORY_SPACE.into());
    let table = client.read(CONFIG, capability(&client, MSIX_ID) + 4);
    assert_eq!(client.read(BAR, table + 12), 1);
}

#[test]
fn function_level_reset_turns_the_bar_off() {
    let served = Served::new();
    let client = served.connect();
    client.write(CONFIG, pci::COMMAND, pci::MEMORY_SPACE.into());
    assert_eq!(client.read(BAR, register::IDENTITY), limit::IDENTITY);
    let express = capability(&client, EXPRESS_ID);
    assert_ne!(client.read(CONFIG, express + 4) & 1 << 28, 0);
    client.write(CONFIG, express + 8, 1 << 15);
    assert_eq!(client.read(CONFIG, express + 8) & 1 << 15, 0);
    assert_eq!(client.read(BAR, register::IDENTITY), u32::MAX);
}

#[test]
fn bad_command_is_refused_and_the_client_carries_on() {
    let served = Served::new();
    let client = served.connect();
    for (region, offset, count) in
        [(BAR, 2, 4), (BAR, 0, 1), (BAR, 8192, 4), (CONFIG, u64::MAX, 4), (1, 0, 4), (BAR, 0, !3)]
    {
        assert_eq!(client.try_read(region, offset, count), Err(Errno::INVAL));
    }
    assert_eq!(client.call(999, [&[], &[]], None), Err(Errno::NOTSUP));
    assert_eq!(client.call(Command::DmaMap as u16, [&[0; 3], &[]], None), Err(Errno::INVAL));
    assert_eq!(client.read(CONFIG, 4092_u32), 0);
}

#[test]
fn client_that_babbles_is_dropped_and_the_next_is_served() {
    let served = Served::new();
    let Client(mut babbler) = served.connect();
    babbler.write_all(&[0xff; 16]).unwrap();
    assert_eq!(babbler.read(&mut [0]).unwrap(), 0);
    assert_eq!(served.connect().read(CONFIG, 0_u32), 0xf1e5_1234);
}

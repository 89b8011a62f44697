//! A card in another process, over a vfio-user socket.

mod connection;
pub mod wire;

use std::{os::fd::AsFd, task::Waker};

use flexmesh_types::Nanos;
use vfio_bindings::bindings::vfio::*;
use zerocopy::{FromBytes, IntoBytes};

use self::{
    connection::Connection,
    wire::{Command, DeviceInfo, DmaMap, RegionAccess, SetIrqs, Version, argsz},
};
use crate::{
    Bus, BusError, Cause, Memory,
    doctor::Finding,
    pci,
    vfio::{AddressSpace, Interrupt, Woken},
};

const REGISTERS: u32 = VFIO_PCI_BAR0_REGION_INDEX;
const CONFIG: u32 = VFIO_PCI_CONFIG_REGION_INDEX;

/// Registers travel as messages. Memory is shared, and the interrupt is an eventfd.
pub(crate) struct SocketBus {
    path: String,
    connection: Connection,
    interrupt: Interrupt,
    space: AddressSpace,
}

#[derive(FromBytes)]
#[repr(C)]
struct WordReply {
    access: [u8; size_of::<RegionAccess>()],
    word: [u8; 4],
}

impl SocketBus {
    pub fn open(path: &str) -> Result<Self, Cause> {
        let connection = Connection::open(path)?;
        let interrupt = Interrupt::new(connection.alarm()?)?;
        let mut bus = Self { path: path.into(), connection, interrupt, space: Default::default() };
        bus.agree_on_version()?;
        bus.check_function()?;
        bus.set_command(pci::MEMORY_SPACE)?;
        Ok(bus)
    }

    fn agree_on_version(&mut self) -> Result<(), Cause> {
        let offer = [wire::VERSION.as_bytes(), wire::CAPABILITIES];
        let Version { major, minor } =
            self.connection.call("agree on a version", Command::Version, offer, None)?;
        let agreed = major == wire::VERSION.major && minor <= wire::VERSION.minor;
        if agreed { Ok(()) } else { Err(Cause::Garbled) }
    }

    fn check_function(&mut self) -> Result<(), Cause> {
        let question = DeviceInfo { argsz: argsz::<DeviceInfo>(), ..Default::default() };
        let body = [question.as_bytes(), &[]];
        let DeviceInfo { flags, .. } =
            self.connection.call("ask what the device can do", Command::DeviceInfo, body, None)?;
        if flags & VFIO_DEVICE_FLAGS_PCI == 0 {
            return Err(Cause::Lacks("PCI configuration space"));
        }
        let word = self.read_word(CONFIG, 0)?;
        let ids = pci::Ids { vendor: word as u16, device: (word >> 16) as u16 };
        if ids != pci::CARD {
            return Err(Cause::NotOurs(ids));
        }
        if flags & VFIO_DEVICE_FLAGS_RESET == 0 {
            return Err(Cause::Host(Finding::NoReset));
        }
        Ok(())
    }

    fn read_word(&mut self, region: u32, offset: u64) -> Result<u32, Cause> {
        let access = RegionAccess { offset, region, count: 4 };
        let body = [access.as_bytes(), &[]];
        let reply: WordReply =
            self.connection.call("read a register", Command::RegionRead, body, None)?;
        if reply.access != access.as_bytes() {
            return Err(Cause::Garbled);
        }
        Ok(u32::from_le_bytes(reply.word))
    }

    fn set_command(&mut self, command: u16) -> Result<(), Cause> {
        let access = RegionAccess { offset: pci::COMMAND, region: CONFIG, count: 2 };
        let body = [access.as_bytes(), &command.to_le_bytes()];
        self.connection.call("enable the card", Command::RegionWrite, body, None)
    }

    fn map_pages(&mut self, len: usize) -> Result<Memory, Cause> {
        let pages = self.space.allocate(len)?;
        let map = DmaMap {
            argsz: argsz::<DmaMap>(),
            flags: VFIO_DMA_MAP_FLAG_READ | VFIO_DMA_MAP_FLAG_WRITE,
            offset: 0,
            address: pages.address,
            size: pages.size,
        };
        let (body, file) = ([map.as_bytes(), &[]], Some(pages.file.as_fd()));
        self.connection.call::<()>("map memory for DMA", Command::DmaMap, body, file)?;
        Ok(pages.into_memory())
    }

    /// No kernel stands in between to restore the interrupt and the command register.
    fn reset_and_enable(&mut self) -> Result<(), Cause> {
        self.connection.call::<()>("reset the card", Command::Reset, [&[], &[]], None)?;
        let route = SetIrqs {
            argsz: argsz::<SetIrqs>(),
            flags: VFIO_IRQ_SET_DATA_EVENTFD | VFIO_IRQ_SET_ACTION_TRIGGER,
            index: VFIO_PCI_MSIX_IRQ_INDEX,
            start: 0,
            count: 1,
        };
        let (body, eventfd) = ([route.as_bytes(), &[]], Some(self.interrupt.descriptor()));
        self.connection.call::<()>("route MSI-X", Command::SetIrqs, body, eventfd)?;
        self.set_command(pci::MEMORY_SPACE | pci::BUS_MASTER)
    }
}

impl Bus for SocketBus {
    fn read(&mut self, offset: u32) -> Result<u32, BusError> {
        self.read_word(REGISTERS, offset.into()).map_err(|cause| cause.on(&self.path))
    }

    fn write(&mut self, offset: u32, value: u32) -> Result<(), BusError> {
        let access = RegionAccess { offset: offset.into(), region: REGISTERS, count: 4 };
        (self.connection.post(Command::RegionWrite, [access.as_bytes(), &value.to_le_bytes()]))
            .map_err(|cause| cause.on(&self.path))
    }

    fn map(&mut self, len: usize) -> Result<Memory, BusError> {
        self.map_pages(len).map_err(|cause| cause.on(&self.path))
    }

    fn reset(&mut self) -> Result<(), BusError> {
        self.reset_and_enable().map_err(|cause| cause.on(&self.path))
    }

    fn wait(&mut self, at_most: Nanos) -> Result<(), BusError> {
        match self.interrupt.wait(at_most) {
            Woken::Normally => Ok(()),
            Woken::ByAlarm => Err(self.connection.alarm_cause().on(&self.path)),
        }
    }

    fn waker(&self) -> Waker {
        self.interrupt.waker()
    }
}

//! A PCIe card through the kernel's VFIO, and the parts that [`crate::vfio_user`] shares with it.

mod device;
mod interrupt;
mod pages;

use std::task::Waker;

use flexmesh_types::{Bytes, Nanos};

use self::device::Device;
pub(crate) use self::{
    interrupt::{Interrupt, Woken},
    pages::AddressSpace,
};
use crate::{Bus, BusError, Cause, Memory, doctor::Host, pci};

/// Registers are plain loads and stores, so a busy driver makes no system call.
pub(crate) struct KernelBus {
    address: pci::Address,
    device: Device,
    registers: Memory,
    interrupt: Interrupt,
    space: AddressSpace,
}

impl KernelBus {
    pub fn open(address: pci::Address) -> Result<Self, Cause> {
        let host = Host::this();
        // The kernel resets whatever is opened, so sysfs has to say first what this is.
        if let Some(finding) = host.forbids(address) {
            return Err(Cause::Host(finding));
        }
        let device = Device::open(&host.function(address)).map_err(|cause| {
            let fault = host.examine(Some(address)).into_iter().find(|found| found.is_fault());
            fault.filter(|_| !matches!(cause, Cause::Host(_))).map_or(cause, Cause::Host)
        })?;
        let registers = device.map_registers()?;
        let interrupt = Interrupt::new(device.alarm()?)?;
        device.route_msix(interrupt.descriptor())?;
        Ok(Self { address, device, registers, interrupt, space: AddressSpace::default() })
    }

    fn map_pages(&mut self, len: usize) -> Result<Memory, Cause> {
        let pages = self.space.allocate(len)?;
        self.device.map_dma(&pages).map_err(|cause| {
            let limit = Host::this().memlock(Bytes(pages.size));
            if limit.is_fault() { Cause::Host(limit) } else { cause }
        })?;
        Ok(pages.into_memory())
    }
}

impl Bus for KernelBus {
    fn read(&mut self, offset: u32) -> Result<u32, BusError> {
        Ok(self.registers.read_word(offset as usize))
    }

    fn write(&mut self, offset: u32, value: u32) -> Result<(), BusError> {
        self.registers.write_word(offset as usize, value);
        Ok(())
    }

    fn map(&mut self, len: usize) -> Result<Memory, BusError> {
        self.map_pages(len).map_err(|cause| cause.on(self.address))
    }

    fn reset(&mut self) -> Result<(), BusError> {
        self.device.reset().map_err(|cause| cause.on(self.address))
    }

    fn wait(&mut self, at_most: Nanos) -> Result<(), BusError> {
        match self.interrupt.wait(at_most) {
            Woken::Normally => Ok(()),
            Woken::ByAlarm => Err(Cause::Gone.on(self.address)),
        }
    }

    fn waker(&self) -> Waker {
        self.interrupt.waker()
    }
}

//! The calls into the kernel, as `linux/vfio.h` and `driver-api/vfio.rst` describe them.
//!
//! `vfio-ioctls` only logs the failure of a reset or of a region's access, so those are made here.

#![allow(unsafe_code)]

use std::{
    fs::File,
    io,
    os::{
        fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd},
        unix::fs::FileExt,
    },
    path::Path,
    sync::Arc,
};

use memmap2::MmapOptions;
use rustix::io::Errno;
use vfio_bindings::bindings::vfio::*;
use vfio_ioctls::{VfioContainer, VfioDevice, VfioError};
use vmm_sys_util::{eventfd::EventFd, ioctl, ioctl_io_nr};

use super::{interrupt, pages::Pages};
use crate::{Cause, Memory, doctor::Finding, interface::limit::REGISTER_BYTES, pci};

ioctl_io_nr!(VFIO_DEVICE_GET_INFO, VFIO_TYPE.into(), VFIO_BASE + 7);
ioctl_io_nr!(VFIO_DEVICE_RESET, VFIO_TYPE.into(), VFIO_BASE + 11);

/// An open function, in a container of its own with a type 1 IOMMU. When its last descriptor
/// closes, however the process ends, the kernel stops its DMA, resets it and unpins its pages.
pub struct Device {
    device: VfioDevice,
    container: Arc<VfioContainer>,
    /// Outlives `device`, whose drop panics if closing lets a removed function leave sysfs.
    file: File,
}

impl Device {
    /// Opens the function whose folder in sysfs is `function`.
    pub fn open(function: &Path) -> Result<Self, Cause> {
        let container = Arc::new(VfioContainer::new(None).map_err(explain)?);
        let device = VfioDevice::new(function, container.clone(), false).map_err(explain)?;
        // SAFETY: `device` keeps its descriptor open while it is duplicated.
        let file = unsafe { BorrowedFd::borrow_raw(device.as_raw_fd()) }.try_clone_to_owned();
        let file = file.map_err(Cause::during("open the device"))?.into();
        let opened = Self { device, container, file };
        if opened.flags()? & VFIO_DEVICE_FLAGS_RESET == 0 {
            return Err(Cause::Host(Finding::NoReset));
        }
        Ok(opened)
    }

    pub fn map_registers(&self) -> Result<Memory, Cause> {
        const BAR: u32 = VFIO_PCI_BAR0_REGION_INDEX;
        const NEEDED: u32 =
            VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE | VFIO_REGION_INFO_FLAG_MMAP;
        if self.device.get_region_flags(BAR) & NEEDED != NEEDED
            || self.device.get_region_size(BAR) < REGISTER_BYTES.into()
        {
            return Err(Cause::Lacks("BAR 0 that can be mapped and holds the registers"));
        }
        let mapping = MmapOptions::new()
            .offset(self.device.get_region_offset(BAR))
            .len(REGISTER_BYTES as usize)
            .map_raw(&self.file);
        Ok(Memory::new(0, mapping.map_err(Cause::during("map BAR 0"))?))
    }

    pub fn map_dma(&self, pages: &Pages) -> Result<(), Cause> {
        let start = pages.mapping.as_mut_ptr();
        // SAFETY: these are whole pages that only `Memory` will touch, and it expects a device to
        // write them. The kernel keeps them pinned, and so from reuse, even once they are unmapped.
        unsafe { self.container.vfio_dma_map(pages.address, pages.size as usize, start) }
            .map_err(explain)
    }

    /// Makes vector 0 signal `eventfd`. The kernel restores this after each reset.
    pub fn route_msix(&self, eventfd: BorrowedFd) -> Result<(), Cause> {
        if !self.has_interrupt(VFIO_PCI_MSIX_IRQ_INDEX) {
            return Err(Cause::Lacks("MSI-X"));
        }
        self.route(VFIO_PCI_MSIX_IRQ_INDEX, eventfd)
    }

    /// Becomes readable at a fatal PCIe error, and when the kernel wants the function back.
    pub fn alarm(&self) -> Result<OwnedFd, Cause> {
        let alarm = interrupt::eventfd()?;
        for index in [VFIO_PCI_ERR_IRQ_INDEX, VFIO_PCI_REQ_IRQ_INDEX] {
            if self.has_interrupt(index) {
                self.route(index, alarm.as_fd())?;
            }
        }
        Ok(alarm)
    }

    /// Resets the function, which waits for its DMA to end, and lets it master the bus.
    pub fn reset(&self) -> Result<(), Cause> {
        // The kernel would wait a minute for an absent function to come out of its reset.
        if self.read_config(pci::CLASS)? == [0xff; 4] {
            return Err(Cause::Gone);
        }
        // SAFETY: the call takes no argument.
        checked(unsafe { ioctl::ioctl(&self.file, VFIO_DEVICE_RESET()) })
            .map_err(Cause::during("reset the card"))?;
        let command = u16::from_le_bytes(self.read_config(pci::COMMAND)?);
        let command = command | pci::MEMORY_SPACE | pci::BUS_MASTER;
        (self.file.write_all_at(&command.to_le_bytes(), self.config(pci::COMMAND)))
            .map_err(Cause::during("enable bus mastering"))
    }

    fn flags(&self) -> Result<u32, Cause> {
        let argsz = size_of::<vfio_device_info>() as u32;
        let mut info = vfio_device_info { argsz, ..Default::default() };
        // SAFETY: the kernel writes no more than `argsz` bytes, which `info` has.
        let status =
            unsafe { ioctl::ioctl_with_mut_ref(&self.file, VFIO_DEVICE_GET_INFO(), &mut info) };
        checked(status).map_err(Cause::during("ask what the device can do"))?;
        Ok(info.flags)
    }

    fn has_interrupt(&self, index: u32) -> bool {
        self.device.get_irq_info(index).is_some_and(|info| info.count > 0)
    }

    fn route(&self, index: u32, eventfd: BorrowedFd) -> Result<(), Cause> {
        let copy = eventfd.try_clone_to_owned().map_err(Cause::during("route an interrupt"))?;
        // SAFETY: the descriptor is open, and is handed over.
        let copy = unsafe { EventFd::from_raw_fd(copy.into_raw_fd()) };
        self.device.enable_irq(index, vec![&copy]).map_err(explain)
    }

    fn read_config<const N: usize>(&self, offset: u64) -> Result<[u8; N], Cause> {
        let mut bytes = [0; N];
        (self.file.read_exact_at(&mut bytes, self.config(offset)))
            .map_err(Cause::during("read the configuration space"))?;
        Ok(bytes)
    }

    fn config(&self, offset: u64) -> u64 {
        self.device.get_region_offset(VFIO_PCI_CONFIG_REGION_INDEX) + offset
    }
}

fn checked(status: i32) -> io::Result<()> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Names the faults that only show on trying.
fn explain(error: VfioError) -> Cause {
    match error {
        VfioError::OpenGroup(error, group) if error.kind() == io::ErrorKind::ResourceBusy => {
            Cause::Host(Finding::Busy { node: format!("/dev/vfio/{group}") })
        }
        VfioError::ContainerSetIOMMU(error) if error.errno() == Errno::PERM.raw_os_error() => {
            Cause::Host(Finding::NoInterruptRemapping)
        }
        VfioError::VfioExtension => Cause::Host(Finding::NoType1Driver),
        error => Cause::during("use VFIO")(io::Error::other(error)),
    }
}

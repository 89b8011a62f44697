//! Carries out a client's commands.

use std::os::fd::OwnedFd;

use flexmesh_device::vfio_user::wire::{
    self, Command, DeviceInfo, DmaUnmap, IrqInfo, Message, RegionAccess, RegionInfo, SetIrqs,
    Version, argsz,
};
use rustix::io::{Errno, Result};
use vfio_bindings::bindings::vfio::*;
use zerocopy::{FromBytes, IntoBytes};

use super::function::Function;

/// Gives the body of the reply.
pub fn carry_out(function: &mut Function, message: Message) -> Result<Vec<u8>> {
    let Message { header, body, descriptor } = message;
    let nothing = |()| Vec::new();
    match Command::from_repr(header.command).ok_or(Errno::NOTSUP)? {
        Command::Version => agree(parse(&body)?),
        Command::DeviceInfo => Ok(describe_device().as_bytes().into()),
        Command::RegionInfo => Ok(describe_region(parse(&body)?)?.as_bytes().into()),
        Command::IrqInfo => Ok(describe_interrupt(parse(&body)?)?.as_bytes().into()),
        Command::SetIrqs => route(function, parse(&body)?, descriptor).map(nothing),
        Command::DmaMap => function.map(parse(&body)?, descriptor).map(nothing),
        Command::DmaUnmap => match parse(&body)? {
            unmap @ DmaUnmap { flags: 0, address, size, .. } => {
                function.unmap(address, size).map(|()| unmap.as_bytes().into())
            }
            _ => Err(Errno::NOTSUP),
        },
        Command::RegionRead => {
            let access: RegionAccess = parse(&body)?;
            Ok([access.as_bytes(), &function.read(access)?].concat())
        }
        Command::RegionWrite => {
            let access: RegionAccess = parse(&body)?;
            function.write(access, &body[size_of_val(&access)..])?;
            Ok(access.as_bytes().into())
        }
        Command::Reset => {
            function.reset();
            Ok(Vec::new())
        }
    }
}

fn parse<T: FromBytes>(body: &[u8]) -> Result<T> {
    T::read_from_prefix(body).map(|(fields, _)| fields).map_err(|_| Errno::INVAL)
}

fn agree(Version { major, minor }: Version) -> Result<Vec<u8>> {
    if major != wire::VERSION.major {
        return Err(Errno::NOTSUP);
    }
    let agreed = Version { major, minor: minor.min(wire::VERSION.minor) };
    Ok([agreed.as_bytes(), wire::CAPABILITIES].concat())
}

fn describe_device() -> DeviceInfo {
    DeviceInfo {
        argsz: argsz::<DeviceInfo>(),
        flags: VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET,
        regions: VFIO_PCI_NUM_REGIONS,
        irqs: VFIO_PCI_NUM_IRQS,
    }
}

fn describe_region(RegionInfo { index, .. }: RegionInfo) -> Result<RegionInfo> {
    let size = Function::region_size(index) as u64;
    let flags = if size > 0 { VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE } else { 0 };
    let info =
        RegionInfo { argsz: argsz::<RegionInfo>(), flags, index, size, ..Default::default() };
    if index < VFIO_PCI_NUM_REGIONS { Ok(info) } else { Err(Errno::INVAL) }
}

fn describe_interrupt(IrqInfo { index, .. }: IrqInfo) -> Result<IrqInfo> {
    let count = matches!(index, VFIO_PCI_MSIX_IRQ_INDEX | VFIO_PCI_ERR_IRQ_INDEX).into();
    let info = IrqInfo { argsz: argsz::<IrqInfo>(), flags: VFIO_IRQ_INFO_EVENTFD, index, count };
    if index < VFIO_PCI_NUM_IRQS { Ok(info) } else { Err(Errno::INVAL) }
}

fn route(function: &mut Function, set: SetIrqs, eventfd: Option<OwnedFd>) -> Result<()> {
    const ASSIGN: u32 = VFIO_IRQ_SET_ACTION_TRIGGER | VFIO_IRQ_SET_DATA_EVENTFD;
    const DISABLE: u32 = VFIO_IRQ_SET_ACTION_TRIGGER | VFIO_IRQ_SET_DATA_NONE;
    match (set.index, set.flags, set.start, set.count) {
        (VFIO_PCI_MSIX_IRQ_INDEX, ASSIGN, 0, 1) => function.eventfd = eventfd,
        (VFIO_PCI_MSIX_IRQ_INDEX, DISABLE, 0, 0) => function.eventfd = None,
        // The emulated link has no errors to report.
        (VFIO_PCI_ERR_IRQ_INDEX, ASSIGN | DISABLE, 0, 0 | 1) => {}
        _ => return Err(Errno::INVAL),
    }
    Ok(())
}

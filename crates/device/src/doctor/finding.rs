//! What the doctor can find, in words, and the command that mends it.

use std::fmt;

use flexmesh_types::Bytes;

use super::HUGE_PAGES;
use crate::pci::{self, Address, Ids};

/// The outcome of one check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)] // `Display` describes each.
#[non_exhaustive]
pub enum Finding {
    NotLinux,
    IommuOn,
    IommuOffInFirmware,
    IntelIommuOff,
    AmdIommuOff,
    NoInterruptRemapping,
    NoType1Driver,
    Card(Address),
    NoCard,
    NoSuchFunction(Address),
    NotOurs(Address, Ids),
    Resettable,
    NoReset,
    Group(u32),
    NoGroup,
    NoIommuMode(Address),
    SharedGroup { group: u32, other: Address, driver: String },
    Bound,
    Unbound { card: Address, driver: Option<String> },
    Permitted { node: String },
    NoNode { node: String },
    Forbidden { node: String },
    Busy { node: String },
    Memlock { limit: Option<Bytes> },
    LowMemlock { limit: Bytes, needed: Bytes },
    HugePages { free: u64 },
    FewHugePages { free: u64, total_needed: u64 },
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// Nothing is to be done.
    Ok,
    /// The card works, but could work better.
    Warning,
    /// The card cannot be used.
    Fault,
}

impl Finding {
    /// What was checked.
    pub fn subject(&self) -> &'static str {
        use Finding::*;
        match self {
            NotLinux => "system",
            IommuOn | IommuOffInFirmware | IntelIommuOff | AmdIommuOff | NoInterruptRemapping => {
                "iommu"
            }
            Card(_) | NoCard | NoSuchFunction(_) | NotOurs(..) => "card",
            Resettable | NoReset => "reset",
            Group(_) | NoGroup | NoIommuMode(_) | SharedGroup { .. } => "group",
            Bound | Unbound { .. } | NoType1Driver => "driver",
            Permitted { .. } | NoNode { .. } | Forbidden { .. } | Busy { .. } => "permissions",
            Memlock { .. } | LowMemlock { .. } => "memlock",
            HugePages { .. } | FewHugePages { .. } => "huge-pages",
        }
    }

    /// How much it matters.
    pub fn verdict(&self) -> Verdict {
        use Finding::*;
        match self {
            IommuOn | Card(_) | Resettable | Group(_) | Bound => Verdict::Ok,
            Permitted { .. } | Memlock { .. } | HugePages { .. } => Verdict::Ok,
            FewHugePages { .. } => Verdict::Warning,
            _ => Verdict::Fault,
        }
    }

    /// Whether it keeps the card from being used.
    pub fn is_fault(&self) -> bool {
        self.verdict() == Verdict::Fault
    }

    /// The shell command that mends it, or that shows the way.
    pub fn remedy(&self) -> Option<String> {
        use Finding::*;
        let put = |value: &dyn fmt::Display, file: &str| format!("echo {value} | sudo tee {file}");
        let file_of = |address, file| format!("/sys/bus/pci/devices/{address}/{file}");
        let unbind = |address| put(address, &file_of(address, "driver/unbind"));
        let edit_grub = |more| {
            let script = format!(r"s/\b(intel_|amd_)?iommu=off//g{more}");
            format!("sudo sed -i -E '{script}' /etc/default/grub && sudo update-grub")
        };
        Some(match self {
            IommuOffInFirmware | NoInterruptRemapping => {
                "sudo systemctl reboot --firmware-setup".into()
            }
            IntelIommuOff => edit_grub(r#"; s/^GRUB_CMDLINE_LINUX="/&intel_iommu=on /"#),
            AmdIommuOff => edit_grub(""),
            NoCard | NoSuchFunction(_) | NotOurs(..) => format!("lspci -D -d {}", pci::CARD),
            NoIommuMode(card) => {
                let mode = "/sys/module/vfio/parameters/enable_unsafe_noiommu_mode";
                format!("{} && {}", unbind(card), put(&0, mode))
            }
            SharedGroup { other, .. } => unbind(other),
            Unbound { card, driver } => {
                let mut steps = vec!["sudo modprobe vfio-pci".into()];
                steps.push(put(&"vfio-pci", &file_of(card, "driver_override")));
                steps.extend(driver.as_ref().map(|_| unbind(card)));
                steps.push(put(card, "/sys/bus/pci/drivers_probe"));
                steps.join(" && ")
            }
            NoType1Driver => "sudo modprobe vfio_iommu_type1".into(),
            NoNode { .. } => "sudo modprobe vfio-pci".into(),
            Forbidden { node } => format!("sudo chown \"$(id -u)\" {node}"),
            Busy { node } => format!("sudo fuser -v {node}"),
            LowMemlock { needed, .. } => format!("sudo prlimit --pid $$ --memlock={}", needed.0),
            FewHugePages { total_needed, .. } => {
                put(total_needed, &format!("/{HUGE_PAGES}/nr_hugepages"))
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Finding::*;
        let kib = |bytes: &Bytes| bytes.0 / 1024;
        match self {
            NotLinux => write!(f, "VFIO is only on Linux"),
            IommuOn => write!(f, "the IOMMU is on"),
            IommuOffInFirmware => {
                write!(f, "the firmware offers no IOMMU: turn on VT-d, AMD-Vi or the SMMU")
            }
            IntelIommuOff => write!(f, "the IOMMU is off: boot the kernel with intel_iommu=on"),
            AmdIommuOff => write!(f, "the IOMMU is off: boot the kernel without amd_iommu=off"),
            NoInterruptRemapping => {
                write!(f, "the IOMMU does not remap interrupts: turn that on in the firmware")
            }
            NoType1Driver => write!(f, "VFIO's driver for the IOMMU is not loaded"),
            Card(address) => write!(f, "{address} is a FlexMesh card"),
            NoCard => write!(f, "no PCI function is a FlexMesh card ({})", pci::CARD),
            NoSuchFunction(address) => write!(f, "there is no PCI function at {address}"),
            NotOurs(address, ids) => {
                write!(f, "{address} is {ids}, not a FlexMesh card ({})", pci::CARD)
            }
            Resettable => write!(f, "the card can be reset"),
            NoReset => write!(f, "the card cannot be reset, so keys would outlive their process"),
            Group(group) => write!(f, "no other driver holds IOMMU group {group}"),
            NoGroup => write!(f, "the card is in no IOMMU group"),
            NoIommuMode(_) => {
                write!(f, "VFIO is in its no-IOMMU mode, in which the card could reach all memory")
            }
            SharedGroup { group, other, driver } => write!(
                f,
                "{other}, which {driver} drives, shares IOMMU group {group}: \
                 move the card to another slot, or give up that device"
            ),
            Bound => write!(f, "the card is bound to vfio-pci"),
            Unbound { driver: None, .. } => write!(f, "the card is not bound to vfio-pci"),
            Unbound { driver: Some(driver), .. } => {
                write!(f, "the card is bound to {driver}, not to vfio-pci")
            }
            Permitted { node } => write!(f, "this user may open {node}"),
            NoNode { node } => write!(f, "{node} is missing; a container must be given it"),
            Forbidden { node } => write!(f, "this user may not open {node}"),
            Busy { node } => write!(f, "the card is in use: something has {node} open"),
            Memlock { limit: None } => write!(f, "any amount of memory may be locked"),
            Memlock { limit: Some(limit) } => write!(f, "{} KiB may be locked", kib(limit)),
            LowMemlock { limit, needed } => {
                write!(
                    f,
                    "only {} KiB may be locked, and DMA needs {} KiB",
                    kib(limit),
                    kib(needed)
                )
            }
            HugePages { free } => write!(f, "{free} huge pages are free"),
            FewHugePages { free, .. } => {
                write!(f, "too few huge pages are free ({free}), so DMA will use small ones")
            }
        }
    }
}

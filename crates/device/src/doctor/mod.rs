//! What stands between a host and its card. Every check only reads.

mod finding;
mod host;

use flexmesh_types::Bytes;

pub use self::{
    finding::{Finding, Verdict},
    host::Host,
};
use crate::pci::{self, Address};

const POOL: Bytes = Bytes(crate::driver::POOL_BYTES as u64);
pub(crate) const HUGE_PAGE: Bytes = Bytes(2 << 20);
const HUGE_PAGES: &str = "sys/kernel/mm/hugepages/hugepages-2048kB";
/// Drivers that make no DMA of their own, so that VFIO lets them share a group with it.
const HARMLESS_DRIVERS: [&str; 2] = ["pci-stub", "pcieport"];
const CAP_IPC_LOCK: u64 = 1 << 14;

impl Host {
    /// Checks the host and the card at `address`, or else every card. Faults come in the order in
    /// which to mend them.
    pub fn examine(&self, address: Option<Address>) -> Vec<Finding> {
        if cfg!(not(target_os = "linux")) {
            return vec![Finding::NotLinux];
        }
        let cards = address.map_or_else(|| self.cards(), |address| vec![address]);
        let mut findings = vec![self.iommu()];
        findings.extend(cards.is_empty().then_some(Finding::NoCard));
        findings.extend(cards.into_iter().flat_map(|card| self.examine_card(card)));
        findings.extend([self.memlock(POOL), self.huge_pages()]);
        findings
    }

    /// Why the function must not even be tried.
    pub fn forbids(&self, address: Address) -> Option<Finding> {
        let identity = Some(self.identity(address)).filter(Finding::is_fault);
        identity.or_else(|| self.lacks_isolation(address).then_some(Finding::NoIommuMode(address)))
    }

    fn examine_card(&self, card: Address) -> Vec<Finding> {
        let mut findings = vec![self.identity(card)];
        // Advice to rebind someone's disk would do harm.
        if findings[0].is_fault() {
            return findings;
        }
        let resettable = self.function(card).join("reset").exists();
        findings.push(if resettable { Finding::Resettable } else { Finding::NoReset });
        findings.extend(self.isolation(card));
        match self.driver(card) {
            Some(driver) if driver == "vfio-pci" => {
                findings.push(Finding::Bound);
                let group = self.group(card).filter(|_| !self.lacks_isolation(card));
                findings.extend(group.map(|group| self.permissions(group)));
            }
            driver => findings.push(Finding::Unbound { card, driver }),
        }
        findings
    }

    fn cards(&self) -> Vec<Address> {
        let mut functions = self.functions_in("sys/bus/pci/devices");
        functions.retain(|&address| self.ids(address) == Some(pci::CARD));
        functions
    }

    fn identity(&self, address: Address) -> Finding {
        match self.ids(address) {
            None => Finding::NoSuchFunction(address),
            Some(pci::CARD) => Finding::Card(address),
            Some(ids) => Finding::NotOurs(address, ids),
        }
    }

    fn iommu(&self) -> Finding {
        let has_table = |name| self.path("sys/firmware/acpi/tables").join(name).exists();
        if !self.names_in("sys/class/iommu").is_empty() {
            Finding::IommuOn
        } else if has_table("DMAR") {
            Finding::IntelIommuOff
        } else if has_table("IVRS") {
            Finding::AmdIommuOff
        } else {
            Finding::IommuOffInFirmware
        }
    }

    fn lacks_isolation(&self, card: Address) -> bool {
        self.read(self.function(card).join("iommu_group/name")).trim() == "vfio-noiommu"
    }

    fn isolation(&self, card: Address) -> Vec<Finding> {
        let Some(group) = self.group(card) else { return vec![Finding::NoGroup] };
        if self.lacks_isolation(card) {
            return vec![Finding::NoIommuMode(card)];
        }
        let holder = |other| {
            let driver = self.driver(other).filter(|_| other != card)?;
            let harmless = driver.contains("vfio") || HARMLESS_DRIVERS.contains(&&*driver);
            (!harmless).then_some(Finding::SharedGroup { group, other, driver })
        };
        let members = self.functions_in(&format!("sys/kernel/iommu_groups/{group}/devices"));
        let holders: Vec<_> = members.into_iter().filter_map(holder).collect();
        if holders.is_empty() { vec![Finding::Group(group)] } else { holders }
    }

    fn permissions(&self, group: u32) -> Finding {
        let node = format!("/dev/vfio/{group}");
        for node in ["/dev/vfio/vfio".into(), node.clone()] {
            let path = self.path(&node[1..]);
            if !path.exists() {
                return Finding::NoNode { node };
            } else if !(self.may_open)(&path) {
                return Finding::Forbidden { node };
            }
        }
        Finding::Permitted { node }
    }

    /// Whether this process may pin `more` bytes.
    pub(crate) fn memlock(&self, more: Bytes) -> Finding {
        let capabilities = self.number("proc/self/status", "CapEff:", 16).unwrap_or(0);
        // Capabilities inside a user namespace, which maps fewer users than all, do not count.
        let mapped_users = self.read("proc/self/uid_map");
        let confined = mapped_users.split_whitespace().nth(2).is_some_and(|n| n != "4294967295");
        let exempt = capabilities & CAP_IPC_LOCK != 0 && !confined;
        let limit = self.number("proc/self/limits", "Max locked memory", 10).map(Bytes);
        let locked = self.number("proc/self/status", "VmLck:", 10).unwrap_or(0) * 1024;
        let needed = Bytes(locked) + more;
        match limit.filter(|_| !exempt) {
            Some(limit) if limit < needed => Finding::LowMemlock { limit, needed },
            limit => Finding::Memlock { limit },
        }
    }

    fn huge_pages(&self) -> Finding {
        let count = |kind| self.number(format!("{HUGE_PAGES}/{kind}_hugepages"), "", 10);
        let [total, free, reserved] = ["nr", "free", "resv"].map(|kind| count(kind).unwrap_or(0));
        let free = free.saturating_sub(reserved);
        match POOL.0.div_ceil(HUGE_PAGE.0).saturating_sub(free) {
            0 => Finding::HugePages { free },
            lacking => Finding::FewHugePages { free, total_needed: total + lacking },
        }
    }
}

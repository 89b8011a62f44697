//! The doctor on constructed trees, each one step away from a healthy host.

use std::{fs, os::unix::fs::symlink, path::PathBuf, process::Command};

use flexmesh_device::{
    Cause,
    doctor::{Finding, Host, Verdict},
    pci::{Address, Ids},
};
use flexmesh_types::Bytes;
use tempfile::TempDir;

const CARD: &str = "0000:01:00.0";
const OTHER: &str = "0000:01:00.1";
const HUGE_PAGES: &str = "sys/kernel/mm/hugepages/hugepages-2048kB";

struct Tree(TempDir);

impl Tree {
    fn healthy() -> Self {
        let tree = Self(TempDir::new().unwrap());
        for file in ["sys/class/iommu/dmar0", "dev/vfio/vfio", "dev/vfio/7"] {
            tree.write(file, "");
        }
        tree.write("proc/self/status", "VmLck:\t       0 kB\nCapEff:\t0000000000000000\n");
        tree.limit_memlock("8388608");
        tree.write(&format!("{HUGE_PAGES}/nr_hugepages"), "8\n");
        tree.write(&format!("{HUGE_PAGES}/free_hugepages"), "2\n");
        tree.add_function(CARD, "0x1234", "0xf1e5", "vfio-pci");
        tree
    }

    fn add_function(&self, address: &str, vendor: &str, device: &str, driver: &str) {
        for (file, text) in [("vendor", vendor), ("device", device), ("reset", "")] {
            self.write(&of(address, file), &format!("{text}\n"));
        }
        self.write(&format!("sys/kernel/iommu_groups/7/devices/{address}"), "");
        symlink("../../../../kernel/iommu_groups/7", self.path(&of(address, "iommu_group")))
            .unwrap();
        symlink(format!("../../drivers/{driver}"), self.path(&of(address, "driver"))).unwrap();
    }

    fn limit_memlock(&self, soft: &str) {
        let line = format!("Max locked memory         {soft:20} unlimited            bytes");
        self.write("proc/self/limits", &format!("Max open files  1024  4096  files\n{line}\n"));
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn remove(&self, file: &str) {
        fs::remove_file(self.path(file)).unwrap();
    }

    fn host(&self) -> Host {
        Host { root: self.0.path().into(), may_open: |_| true }
    }

    fn complaints(&self) -> Vec<Finding> {
        complaints(&self.host(), None)
    }
}

fn of(address: &str, file: &str) -> String {
    format!("sys/bus/pci/devices/{address}/{file}")
}

fn at(address: &str) -> Address {
    address.parse().unwrap()
}

fn complaints(host: &Host, address: Option<Address>) -> Vec<Finding> {
    host.examine(address).into_iter().filter(|found| found.verdict() != Verdict::Ok).collect()
}

#[test]
fn healthy_host_passes_every_check() {
    let tree = Tree::healthy();
    let subjects: Vec<_> = tree.host().examine(None).iter().map(Finding::subject).collect();
    assert_eq!(subjects.join(" "), "iommu card reset group driver permissions memlock huge-pages");
    assert_eq!(tree.complaints(), []);
    assert_eq!(tree.host().forbids(at(CARD)), None);
}

#[test]
fn missing_iommu_is_blamed_on_the_firmware_unless_it_lists_one() {
    let tree = Tree::healthy();
    tree.remove("sys/class/iommu/dmar0");
    tree.remove(&of(CARD, "iommu_group"));
    assert_eq!(tree.complaints(), [Finding::IommuOffInFirmware, Finding::NoGroup]);
    tree.write("sys/firmware/acpi/tables/IVRS", "");
    assert_eq!(tree.complaints()[0], Finding::AmdIommuOff);
    tree.write("sys/firmware/acpi/tables/DMAR", "");
    assert_eq!(tree.complaints()[0], Finding::IntelIommuOff);
}

#[test]
fn remedy_for_the_iommu_rewrites_the_kernels_command_line() {
    let tree = Tree::healthy();
    tree.write("grub", "GRUB_CMDLINE_LINUX=\"quiet intel_iommu=off\"\n");
    let remedy = Finding::IntelIommuOff.remedy().unwrap();
    let script = remedy.split('\'').nth(1).unwrap();
    let edited = Command::new("sed").args(["-E", script]).arg(tree.path("grub")).output().unwrap();
    assert_eq!(edited.stdout, b"GRUB_CMDLINE_LINUX=\"intel_iommu=on quiet \"\n");
}

#[test]
fn another_device_is_neither_opened_nor_told_to_change_its_driver() {
    let tree = Tree::healthy();
    tree.add_function(OTHER, "0x8086", "0x0953", "nvme");
    let not_ours = Finding::NotOurs(at(OTHER), Ids { vendor: 0x8086, device: 0x0953 });
    assert_eq!(tree.host().forbids(at(OTHER)).as_ref(), Some(&not_ours));
    assert_eq!(complaints(&tree.host(), Some(at(OTHER))), [not_ours]);
}

#[test]
fn absent_card_is_a_fault() {
    let tree = Tree::healthy();
    assert_eq!(tree.host().forbids(at(OTHER)), Some(Finding::NoSuchFunction(at(OTHER))));
    tree.write(&of(CARD, "device"), "0x1111\n");
    assert_eq!(tree.complaints(), [Finding::NoCard]);
}

#[test]
fn no_iommu_mode_is_refused() {
    let tree = Tree::healthy();
    tree.write("sys/kernel/iommu_groups/7/name", "vfio-noiommu\n");
    assert_eq!(tree.complaints(), [Finding::NoIommuMode(at(CARD))]);
    assert_eq!(tree.host().forbids(at(CARD)), Some(Finding::NoIommuMode(at(CARD))));
}

#[test]
fn group_may_be_shared_with_a_bridge_but_not_with_a_disk() {
    let tree = Tree::healthy();
    tree.add_function("0000:00:01.0", "0x8086", "0x1901", "pcieport");
    assert_eq!(tree.complaints(), []);
    tree.add_function(OTHER, "0x8086", "0x0953", "nvme");
    let shared = Finding::SharedGroup { group: 7, other: at(OTHER), driver: "nvme".into() };
    assert_eq!(tree.complaints(), [shared]);
}

#[test]
fn only_a_card_that_has_a_driver_is_told_to_leave_it() {
    let tree = Tree::healthy();
    tree.remove(&of(CARD, "driver"));
    assert_eq!(tree.complaints(), [Finding::Unbound { card: at(CARD), driver: None }]);
    assert!(!tree.complaints()[0].remedy().unwrap().contains("unbind"));
    symlink("../../drivers/xdma", tree.path(&of(CARD, "driver"))).unwrap();
    assert!(tree.complaints()[0].remedy().unwrap().contains("01:00.0/driver/unbind"));
}

#[test]
fn card_without_a_reset_is_a_fault() {
    let tree = Tree::healthy();
    tree.remove(&of(CARD, "reset"));
    assert_eq!(tree.complaints(), [Finding::NoReset]);
}

#[test]
fn node_that_is_forbidden_or_missing_is_named() {
    let tree = Tree::healthy();
    let host = Host { may_open: |path| path.ends_with("vfio"), ..tree.host() };
    assert_eq!(complaints(&host, None), [Finding::Forbidden { node: "/dev/vfio/7".into() }]);
    tree.remove("dev/vfio/vfio");
    assert_eq!(tree.complaints(), [Finding::NoNode { node: "/dev/vfio/vfio".into() }]);
}

#[test]
fn low_memlock_limit_binds_all_but_the_real_root() {
    let tree = Tree::healthy();
    tree.limit_memlock("unlimited");
    assert_eq!(tree.complaints(), []);
    tree.limit_memlock("65536");
    let low = [Finding::LowMemlock { limit: Bytes(65536), needed: Bytes(4 << 20) }];
    assert_eq!(tree.complaints(), low);
    tree.write("proc/self/status", "CapEff:\t000001ffffffffff\n");
    tree.write("proc/self/uid_map", "         0          0 4294967295\n");
    assert_eq!(tree.complaints(), []);
    tree.write("proc/self/uid_map", "         0       1000          1\n");
    assert_eq!(tree.complaints(), low);
}

#[test]
fn shortage_of_huge_pages_is_a_warning_that_adds_to_those_in_use() {
    let tree = Tree::healthy();
    tree.write(&format!("{HUGE_PAGES}/resv_hugepages"), "1\n");
    assert_eq!(tree.complaints(), [Finding::FewHugePages { free: 1, total_needed: 9 }]);
    assert_eq!(tree.complaints()[0].verdict(), Verdict::Warning);
}

#[test]
fn error_from_opening_carries_the_doctors_advice() {
    assert_eq!(
        Cause::Host(Finding::Forbidden { node: "/dev/vfio/7".into() }).to_string(),
        "this user may not open /dev/vfio/7; run: sudo chown \"$(id -u)\" /dev/vfio/7"
    );
}

//! Reads `/sys` and `/proc`. What cannot be read counts as absent.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::pci::{Address, Ids};

/// A Linux system, as its files show it.
pub struct Host {
    /// The folder that holds `sys`, `proc` and `dev`.
    pub root: PathBuf,
    /// Whether the user may read and write a file.
    pub may_open: fn(&Path) -> bool,
}

impl Host {
    /// The system that this process runs on.
    pub fn this() -> Self {
        Self { root: "/".into(), may_open }
    }

    /// A function's folder in sysfs.
    pub(crate) fn function(&self, address: Address) -> PathBuf {
        self.path(format!("sys/bus/pci/devices/{address}"))
    }

    pub(super) fn ids(&self, address: Address) -> Option<Ids> {
        let id = |name| self.number(self.function(address).join(name), "0x", 16)?.try_into().ok();
        Some(Ids { vendor: id("vendor")?, device: id("device")? })
    }

    pub(super) fn driver(&self, address: Address) -> Option<String> {
        self.link(address, "driver")
    }

    pub(super) fn group(&self, address: Address) -> Option<u32> {
        self.link(address, "iommu_group")?.parse().ok()
    }

    pub(super) fn functions_in(&self, folder: &str) -> Vec<Address> {
        let mut functions: Vec<_> =
            self.names_in(folder).iter().filter_map(|name| name.parse().ok()).collect();
        functions.sort();
        functions
    }

    pub(super) fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// The number that follows `label` at the start of a line.
    pub(super) fn number(&self, file: impl AsRef<Path>, label: &str, radix: u32) -> Option<u64> {
        let text = self.read(file);
        let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
        u64::from_str_radix(rest.split_whitespace().next()?, radix).ok()
    }

    pub(super) fn read(&self, file: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_default()
    }

    pub(super) fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.root.join(file)
    }

    fn link(&self, address: Address, name: &str) -> Option<String> {
        let target = fs::read_link(self.function(address).join(name)).ok()?;
        Some(target.file_name()?.to_str()?.into())
    }
}

/// Asks without opening, which would lock others out of a group for a moment.
#[cfg(target_os = "linux")]
fn may_open(path: &Path) -> bool {
    use rustix::fs::{Access, access};
    access(path, Access::READ_OK | Access::WRITE_OK).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn may_open(_path: &Path) -> bool {
    false
}

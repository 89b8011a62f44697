//! The guest's only file system.

use std::path::{Path, PathBuf};

use anyhow::Context;
use xshell::{Shell, cmd};

const INIT: &str = "crates/xtask/src/guest/init.sh";
const TRACE: &str = "datasets/synthetic-mmtc.csv";
const MODULES: [&str; 2] = ["kernel/drivers/vfio", "kernel/virt/lib"];

/// Packs the very `flexmesh` that runs here, with the libraries that it loads here.
pub fn pack(shell: &Shell, debian: &Path, flexmesh: &Path, work: &Path) -> anyhow::Result<PathBuf> {
    let tree = work.join("tree");
    let put = |from: &Path, to: &Path| -> anyhow::Result<()> {
        let to = tree.join(to.strip_prefix("/").unwrap_or(to));
        shell.create_dir(to.parent().unwrap_or(&tree))?;
        Ok(cmd!(shell, "cp --recursive --dereference {from} {to}").quiet().run()?)
    };
    let busybox = debian.join("usr/bin/busybox");
    put(&busybox, "bin/busybox".as_ref())?;
    put(INIT.as_ref(), "init".as_ref())?;
    put(TRACE.as_ref(), "trace.csv".as_ref())?;
    put(flexmesh, "bin/flexmesh".as_ref())?;
    // Wherever they lie here, the guest's loader finds them all in one folder.
    for line in cmd!(shell, "ldd {flexmesh}").read()?.lines() {
        match line.trim().rsplit_once(" (").map(|(names, _)| names.split_once(" => ").ok_or(names))
        {
            Some(Ok((name, path))) => put(path.as_ref(), &Path::new("lib").join(name))?,
            Some(Err(loader)) if loader.starts_with('/') => put(loader.as_ref(), loader.as_ref())?,
            _ => {}
        }
    }
    let release = release(shell, debian)?;
    for folder in MODULES {
        let folder = Path::new("lib/modules").join(&release).join(folder);
        put(&debian.join("usr").join(&folder), &folder)?;
    }
    cmd!(shell, "chmod --recursive a+rX {tree}").quiet().run()?;

    let archive = work.join("initramfs.cpio");
    let _in_tree = shell.push_dir(&tree);
    let files = cmd!(shell, "find .").read()?;
    let cpio = cmd!(shell, "{busybox} cpio -o -H newc -R 0:0").stdin(files).output()?;
    shell.write_file(&archive, cpio.stdout)?;
    Ok(archive)
}

/// The kernel's release, as `uname -r` gives it.
pub fn release(shell: &Shell, debian: &Path) -> anyhow::Result<String> {
    let folders = shell.read_dir(debian.join("usr/lib/modules"))?;
    let name = folders.first().and_then(|folder| folder.file_name()?.to_str());
    Ok(name.context("the guest's kernel has no modules")?.into())
}

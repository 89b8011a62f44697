//! QEMU, a kernel and BusyBox from Debian, unpacked in the target folder. It needs no root.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use xshell::{Shell, cmd};

use crate::tools;

/// The first release whose backports have QEMU 10.1, and so `vfio-user-pci`.
const SUITE: &str = "trixie";
const KERNEL: &str = "linux-image-cloud-amd64";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
const NEEDS: &str = "the guest needs x86-64 Linux, and Debian's tools to fetch QEMU, a kernel and \
    BusyBox: install the packages apt, dpkg and debian-archive-keyring (2023.3+deb12u2 or later)";

/// The root of the unpacked packages.
pub fn root(shell: &Shell) -> anyhow::Result<PathBuf> {
    let root = tools::folder(shell).join(format!("guest-{SUITE}"));
    if root.exists() {
        return Ok(root);
    }
    let has = |program: &str| cmd!(shell, "{program} --version").ignore_stderr().read().is_ok();
    let can_run = cfg!(all(target_os = "linux", target_arch = "x86_64"));
    ensure!(can_run && has("apt-get") && has("dpkg-deb") && Path::new(KEYRING).exists(), NEEDS);

    let work = root.with_extension("partial");
    shell.remove_path(&work)?;
    let archives = download(shell, &work).context(NEEDS)?;
    let unpacked = work.join("root");
    for package in shell.read_dir(archives)? {
        if package.extension().is_some_and(|extension| extension == "deb") {
            cmd!(shell, "dpkg-deb --extract {package} {unpacked}").quiet().run()?;
        }
    }
    std::fs::rename(unpacked, &root)?;
    shell.remove_path(work)?;
    Ok(root)
}

/// Apt believes that nothing is installed, so QEMU comes with every library down to libc.
fn download(shell: &Shell, work: &Path) -> anyhow::Result<PathBuf> {
    let mirror = mirror(shell);
    let source = |suite| format!("deb [arch=amd64 signed-by={KEYRING}] {mirror} {suite} main\n");
    let backports = format!("{SUITE}-backports");
    shell.write_file(work.join("sources.list"), source(SUITE) + &source(&backports))?;
    shell.write_file(work.join("status"), "")?;
    shell.create_dir(work.join("lists/partial"))?;
    shell.create_dir(work.join("archives/partial"))?;
    let settings = work.join("apt.conf");
    shell.write_file(&settings, private_settings(work))?;

    let apt = |program| cmd!(shell, "{program} -qq --config-file {settings}");
    apt("apt-get").args(["update", "--error-on=any"]).run()?;
    let only_fetch = ["install", "--download-only", "--no-install-recommends"];
    let wanted = ["--target-release", &backports, "qemu-system-x86", "busybox-static"];
    apt("apt-get").args(only_fetch).args(wanted).run()?;

    let dependencies = apt("apt-cache").args(["depends", KERNEL]).read()?;
    let image = dependencies.split_whitespace().skip_while(|&word| word != "Depends:").nth(1);
    let archives = work.join("archives");
    let _in_archives = shell.push_dir(&archives);
    let image = image.context("Debian lists no kernel")?;
    cmd!(shell, "apt-get -qq --config-file {settings} download {image}").run()?;
    Ok(archives)
}

/// They keep the machine's proxies, but none of its state, pins or hooks.
fn private_settings(work: &Path) -> String {
    let work = work.display();
    format!(
        r#"#clear APT::Update;
#clear APT::Default-Release;
#clear DPkg;
#clear Acquire::IndexTargets::deb::DEP-11;
Acquire::Languages "none";
Debug::NoLocking "true";
Dir::Cache "{work}";
Dir::Log "{work}";
Dir::State "{work}";
Dir::State::status "{work}/status";
Dir::Etc::SourceList "{work}/sources.list";
Dir::Etc::SourceParts "/dev/null";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "/dev/null";
"#
    )
}

/// The machine's own mirror of Debian, if it has one.
fn mirror(shell: &Shell) -> String {
    let filters = ["Origin: Debian", "Label: Debian"];
    let listed = cmd!(shell, "apt-get indextargets --format '$(REPO_URI)' {filters...}").read();
    listed.unwrap_or_default().lines().next().unwrap_or("http://deb.debian.org/debian").into()
}

//! Proves the VFIO back end against Linux: boots it under QEMU with a virtual IOMMU and an emulated
//! card for each cipher, and has it run `init.sh`.

mod debian;
mod initramfs;

use std::{
    io::{self, BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
};

use anyhow::{Context, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::tools;

/// The cards' ciphers. The first card is at 01:00.0, and the next at 02:00.0.
const CIPHERS: [&str; 2] = ["rocca-s", "aes-gcm"];
const PASSED: &str = "The guest passed every check.";
const MOST_SECONDS: &str = "600";

/// Uses the binary that was built last, which must have the emulator.
pub fn prove(shell: &Shell) -> anyhow::Result<()> {
    let debian = debian::root(shell)?;
    let flexmesh = tools::flexmesh(shell);
    let temporary = shell.create_temp_dir()?;
    let work = temporary.path();
    let initramfs = initramfs::pack(shell, &debian, &flexmesh, work)?;
    let kernel = debian.join(format!("boot/vmlinuz-{}", initramfs::release(shell, &debian)?));

    let _in_work = shell.push_dir(work);
    let mut qemu = qemu(shell, &debian)
        .args(["-accel", "tcg", "-cpu", "max", "-machine", "q35,memory-backend=ram"])
        .args(["-object", "memory-backend-memfd,id=ram,size=512M,share=on"])
        .args(["-device", "intel-iommu,intremap=on,caching-mode=on"])
        .args(["-nodefaults", "-no-user-config", "-no-reboot", "-display", "none"])
        .args(["-chardev", "stdio,id=console,logfile=console.log", "-serial", "chardev:console"])
        .args(["-append", "console=ttyS0 quiet panic=-1 intel_iommu=on mitigations=off"])
        .args([Path::new("-kernel"), &kernel, "-initrd".as_ref(), &initramfs]);
    let mut servers = Vec::new();
    for (slot, cipher) in (1..).zip(CIPHERS) {
        let socket = format!("{cipher}.sock");
        servers.push(Server::start(&flexmesh, cipher, &work.join(&socket))?);
        let port = format!("pcie-root-port,id=port{slot},slot={slot}");
        let card = serde_json::json!({
            "driver": "vfio-user-pci",
            "bus": format!("port{slot}"),
            "socket": { "type": "unix", "path": socket },
        });
        qemu = qemu.args(["-device", &port, "-device", &card.to_string()]);
    }
    eprintln!("Booting the guest");
    let status = Command::from(qemu).stdin(Stdio::null()).status()?;
    ensure!(status.success(), "QEMU failed, or ran for over {MOST_SECONDS} s: {status}");
    ensure!(shell.read_file("console.log")?.contains(PASSED), "a check failed in the guest");
    Ok(())
}

/// The unpacked QEMU, through its own loader and under a time limit.
fn qemu<'a>(shell: &'a Shell, debian: &Path) -> Cmd<'a> {
    let (libraries, share) = (debian.join("usr/lib/x86_64-linux-gnu"), debian.join("usr/share"));
    cmd!(
        shell,
        "timeout --foreground {MOST_SECONDS}
        {libraries}/ld-linux-x86-64.so.2 --library-path {libraries}
        {debian}/usr/bin/qemu-system-x86_64 -L {share}/qemu -L {share}/seabios"
    )
    .env("QEMU_MODULE_DIR", libraries.join("qemu"))
}

/// A running `flexmesh emulate`.
struct Server(Child);

impl Server {
    fn start(flexmesh: &Path, cipher: &str, socket: &Path) -> anyhow::Result<Self> {
        let mut command = Command::new(flexmesh);
        command.args(["emulate", "--cipher", cipher, "--socket"]).arg(socket);
        let mut server = Self(command.stderr(Stdio::piped()).spawn()?);
        let mut said = BufReader::new(server.0.stderr.take().context("it was piped")?);
        let mut line = String::new();
        said.read_line(&mut line)?;
        ensure!(line.starts_with("serving"), "the emulator for {cipher} did not start: {line}");
        thread::spawn(move || io::copy(&mut said, &mut io::stderr()));
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

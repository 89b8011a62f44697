//! `flexmesh emulate`

use std::path::PathBuf;

use flexmesh_device::{CoreSize, interface::CoreCipher};

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen for vfio-user clients
    #[arg(long, value_name = "PATH")]
    socket: PathBuf,
    /// The size of the core in each slot: S, M or L
    #[arg(long, value_name = "SIZE,...", value_delimiter = ',', default_value = "M,L")]
    #[arg(value_parser = |name: &str| name.parse::<CoreSize>().or(Err("expected S, M or L")))]
    cores: Vec<CoreSize>,
    /// The cores' cipher
    #[arg(long, default_value = "rocca-s")]
    #[arg(value_parser = |name: &str| name.parse::<CoreCipher>().or(Err("no core has this cipher")))]
    cipher: CoreCipher,
}

#[cfg(all(feature = "rtl", target_os = "linux"))]
pub fn run(args: &Args) -> anyhow::Result<()> {
    use std::{sync::mpsc, thread};

    use anyhow::Context;
    use flexmesh_device::CoreIdentity;
    use flexmesh_emulator::{Card, Link, server};
    use itertools::Itertools;

    use crate::{print::remark, usage::wrong_usage};

    let Args { socket, cores: sizes, cipher } = args;
    let cores: Vec<_> = sizes.iter().map(|&size| CoreIdentity { cipher: *cipher, size }).collect();
    let mut card = Card::new(&cores, Link::default()).map_err(wrong_usage)?;

    // `None` stands for a signal.
    let (end, ended) = mpsc::channel();
    let signalled = end.clone();
    ctrlc::set_handler(move || _ = signalled.send(None))?;
    let path = socket.display();
    let (listener, _file) = server::listen(socket).with_context(|| path.to_string())?;
    remark("serving", format_args!("{cipher} cores {} on {path}", sizes.iter().format(",")));
    thread::spawn(move || {
        let serve = std::panic::AssertUnwindSafe(|| server::serve(&listener, &mut card));
        end.send(Some(match std::panic::catch_unwind(serve) {
            Ok(Err(error)) => anyhow::Error::new(error).context("cannot accept a client"),
            Err(_) => anyhow::anyhow!("the emulator has failed"),
        }))
    });
    ended.recv()?.map_or(Ok(()), Err)
}

#[cfg(not(all(feature = "rtl", target_os = "linux")))]
pub fn run(_args: &Args) -> anyhow::Result<()> {
    anyhow::ensure!(cfg!(target_os = "linux"), "vfio-user is served only on Linux");
    anyhow::bail!(
        "this build has no emulator: install Verilator, \
         then run `cargo install --path crates/cli --features rtl`"
    )
}

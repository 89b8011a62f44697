//! `flexmesh emulate`

use std::path::PathBuf;

use crate::cipher_list::CipherList;

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen for vfio-user clients
    #[arg(long, value_name = "PATH")]
    socket: PathBuf,
    /// The core in each slot, such as M,L or rocca-s:L,nea2:S [default: the two largest sizes]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    cores: Vec<String>,
    /// The cipher, or several [default: those in --cores, or rocca-s]
    #[arg(long, value_name = "NAME,...")]
    cipher: Option<CipherList>,
}

#[cfg(all(feature = "rtl", target_os = "linux"))]
pub fn run(args: &Args) -> anyhow::Result<()> {
    use std::{sync::mpsc, thread};

    use anyhow::Context;
    use flexmesh_emulator::server;
    use itertools::Itertools;

    use crate::{
        backend_args::{CardArgs, RealBackend},
        print::remark,
        usage::wrong_usage,
    };

    let Args { socket, cores, cipher } = args;
    let ciphers = CipherList::or_those_of(cipher.as_ref(), cores);
    let target = CardArgs::default().target(RealBackend::Rtl, ciphers.names(), cores)?;
    if target.has_cpu_core() {
        return Err(wrong_usage("a card has no CPU core; list that with the client's --cores"));
    }
    let (held, mut card) = (target.emulated_cores()?, target.emulated_card()?);

    // `None` stands for a signal.
    let (end, ended) = mpsc::channel();
    let signalled = end.clone();
    ctrlc::set_handler(move || _ = signalled.send(None))?;
    let path = socket.display();
    let (listener, _file) = server::listen(socket).with_context(|| path.to_string())?;
    remark("serving", format_args!("{} on {path}", held.iter().format(", ")));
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

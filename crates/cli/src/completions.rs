//! `flexmesh completions`

use std::io::{self, Write};

use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that is to load the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args, mut command: clap::Command) -> anyhow::Result<()> {
    // The generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "flexmesh", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

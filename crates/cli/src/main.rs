//! The `flexmesh` command: arguments in, tables and files out.

mod any_key;
mod area;
mod backend_args;
mod cipher_list;
mod command_line;
mod compare;
mod completions;
mod decimal;
mod doctor;
mod emulate;
mod export;
mod html;
mod output_file;
mod plan;
mod print;
mod profile;
mod profile_args;
mod progress_bar;
mod replay;
mod session;
mod stats;
mod study;
mod trace_args;
mod usage;
mod verify;

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser};

/// Size-aware cryptographic offload: from network traces to scheduled cipher cores.
#[derive(Parser)]
#[command(name = "flexmesh", version, max_term_width = 100)]
enum Command {
    /// Report the sizes, rates and flows of traces
    #[command(
        after_help = "Example:\n  flexmesh stats capture.pcap.gz --size payload --by protocol"
    )]
    Stats(stats::Args),
    /// Write a trace's requests as Time,Length,Flow ID
    #[command(after_help = "Example:\n  flexmesh export n3.pcapng --size tunnel -o requests.csv")]
    Export(export::Args),
    /// Replay a trace through the scheduler, and report throughput, latency and efficiency
    #[command(after_help = "Example:\n  flexmesh replay capture.pcap --rate 5G --cores M,L")]
    Replay(replay::Args),
    /// Replay a trace on every pair of cores under every policy, and rank them
    #[command(after_help = "Example:\n  flexmesh compare capture.pcap --rate 5G --html cores.html")]
    Compare(compare::Args),
    /// Find the cores and the policy of least power that meet a latency target
    #[command(after_help = "Example:\n  flexmesh plan capture.pcap --rate 10G --p99 50us")]
    Plan(plan::Args),
    /// Measure a back end's service times, as a profile for the model
    #[command(
        after_help = "Example:\n  flexmesh profile --backend cpu --cipher aes-gcm -o cpu.toml"
    )]
    Profile(profile::Args),
    /// Check a back end against known answers, sealing and opening
    #[command(after_help = "Example:\n  flexmesh verify --backend cpu --cipher rocca-s")]
    Verify(verify::Args),
    /// Serve the emulated card on a vfio-user socket, until interrupted
    #[command(after_help = "Example:\n  flexmesh emulate --socket card.sock --cores M,L")]
    Emulate(emulate::Args),
    /// Say what stands between this host and a card, and how to mend it; change nothing
    #[command(after_help = "Example:\n  flexmesh doctor --device 0000:01:00.0")]
    Doctor(doctor::Args),
    /// Print the script with which a shell completes these commands and their options
    #[command(after_help = "Example:\n  source <(flexmesh completions bash)")]
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Stats(args) => stats::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Plan(args) => plan::run(&args),
        Command::Profile(args) => profile::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Emulate(args) => emulate::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Completions(args) => completions::run(&args, Command::command()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads our output has all that they want.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            print::remark("error", format_args!("{error:#}"));
            ExitCode::from(if error.is::<usage::WrongUsage>() { 2 } else { 1 })
        }
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe)
}

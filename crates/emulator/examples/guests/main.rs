//! Many guests share an AES core: four tasks in each unit, against the same core held to one.
//! `docs/block-cores.md` explains the experiment.
//!
//! ```sh
//! cargo run --release -p flexmesh-emulator --features rtl --example guests [RUNS]
//! ```

mod run;

use std::{env, error::Error};

use flexmesh_cipher::Cipher;
use run::{Arrivals, Outcome, Setup};

const RUNS: u64 = 20;
/// The paper's 4 GiB, divided by 8,192 as the tasks' lengths are.
const TOTAL_BYTES: usize = 512 << 10;

/// The means over the runs: with one task in a unit, and with four.
fn compare(setup: Setup, runs: u64) -> Result<[Outcome; 2], Box<dyn Error>> {
    let mut means = [Outcome::default(); 2];
    for seed in 0..runs {
        for (mean, is_held) in means.iter_mut().zip([true, false]) {
            let outcome = setup.run(seed, is_held)?;
            mean.waiting_us += outcome.waiting_us / runs as f64;
            mean.key_switches += outcome.key_switches / runs as f64;
        }
    }
    Ok(means)
}

fn main() -> Result<(), Box<dyn Error>> {
    let runs = env::args().nth(1).map_or(Some(RUNS), |runs| runs.parse().ok());
    let runs = runs.filter(|&runs| runs > 0).ok_or("give the number of runs, from 1")?;
    println!(
        "Simulated: AES-128 on an L core, with one task in a unit and with four; {runs} runs.\n"
    );
    println!(
        "| Arrivals | Mode | Guests | Wait with one, us | With four | Change | Switches with one | With four | Change |"
    );
    println!("|{}", " --- |".repeat(9));
    for (arrivals, name) in [
        (Arrivals::AtOnce, "At once"),
        (Arrivals::ByGuest, "By guest"),
        (Arrivals::InOrder, "In order"),
    ] {
        for (cipher, mode) in [(Cipher::AesCbc, "CBC"), (Cipher::AesEcb, "ECB")] {
            for guests in [8, 16, 32, 64] {
                let setup = Setup { cipher, guests, arrivals, total_bytes: TOTAL_BYTES };
                let [one, four] = compare(setup, runs)?;
                let cells = |one: f64, four: f64| {
                    format!("{one:.1} | {four:.1} | {:+.0}%", 100.0 * (four / one - 1.0))
                };
                let waits = cells(one.waiting_us, four.waiting_us);
                let switches = cells(one.key_switches, four.key_switches);
                println!("| {name} | {mode} | {guests} | {waits} | {switches} |");
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What four tasks leave of the waiting and of the key switches.
    fn shares(cipher: Cipher, arrivals: Arrivals) -> (f64, f64) {
        let setup = Setup { cipher, guests: 16, arrivals, total_bytes: TOTAL_BYTES / 2 };
        let [one, four] = compare(setup, 1).unwrap();
        (four.waiting_us / one.waiting_us, four.key_switches / one.key_switches)
    }

    #[test]
    fn four_tasks_cut_the_waiting_by_three_quarters_in_cbc_but_not_in_ecb() {
        assert!(shares(Cipher::AesCbc, Arrivals::AtOnce).0 < 0.25);
        assert!(shares(Cipher::AesEcb, Arrivals::AtOnce).0 > 0.5);
    }

    #[test]
    fn guests_with_a_context_each_switch_keys_under_half_as_often() {
        assert!(shares(Cipher::AesEcb, Arrivals::ByGuest).1 < 0.5);
    }
}

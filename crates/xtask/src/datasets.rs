//! Seeded samples with the least, mean and largest size and the rate of the paper's Table 8.
//! The table gives nothing more, so the shapes, flows and bursts are invented.

use std::{fmt::Write, ops::RangeInclusive};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use xshell::Shell;

const REQUESTS: usize = 5000;

struct Workload {
    name: &'static str,
    sizes: RangeInclusive<u64>,
    mean: f64,
    gbps: f64,
    /// The size of a full packet, around which the large requests gather.
    full: u64,
    flows: u32,
}

const WORKLOADS: [Workload; 4] = [
    Workload { name: "iot", sizes: 50..=1504, mean: 1010.74, gbps: 3.90, full: 1504, flows: 500 },
    Workload { name: "video", sizes: 76..=1444, mean: 1080.34, gbps: 0.087, full: 1444, flows: 8 },
    Workload { name: "urllc", sizes: 96..=4764, mean: 615.07, gbps: 8.83, full: 1300, flows: 40 },
    Workload { name: "mmtc", sizes: 88..=10048, mean: 854.37, gbps: 12.07, full: 1450, flows: 200 },
];

pub fn write(shell: &Shell) -> anyhow::Result<()> {
    for workload in &WORKLOADS {
        shell.write_file(workload.path(), workload.table())?;
    }
    Ok(())
}

impl Workload {
    fn path(&self) -> String {
        format!("datasets/synthetic-{}.csv", self.name)
    }

    fn table(&self) -> String {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let sizes = self.draw_sizes(&mut random);
        let span = sizes.iter().sum::<u64>() as f64 * 8.0 / self.gbps / 1e9;
        // Sorted uniform times are a Poisson process with a given count.
        let mut times: Vec<f64> =
            (2..REQUESTS).map(|_| random.random()).chain([0.0, 1.0]).collect();
        times.sort_by(f64::total_cmp);

        let mut table = String::from("Time,Length,Flow ID\n");
        let mut flow = 0;
        for (time, size) in times.into_iter().zip(sizes) {
            // Packets come in trains, and low-numbered flows send most of them.
            if random.random_bool(0.5) {
                let among = random.random_range(1..=self.flows);
                flow = random.random_range(0..among);
            }
            writeln!(table, "{:.9},{size},{flow}", time * span).expect("a string takes any text");
        }
        table
    }

    /// Small and large sizes at random, leaning towards whichever the mean lacks.
    fn draw_sizes(&self, random: &mut impl Rng) -> Vec<u64> {
        let (min, max) = (*self.sizes.start(), *self.sizes.end());
        let mut sizes = vec![min, max];
        let mut lacking = 2.0 * self.mean - (min + max) as f64;
        while sizes.len() < REQUESTS {
            let odds = (self.mean + lacking / 100.0) / self.full as f64;
            let size = match (random.random_bool(odds.clamp(0.0, 1.0)), random.random_range(0..20))
            {
                (true, 0) => random.random_range(self.full..=max),
                (true, _) => self.full,
                (false, 0..4) => random.random_range(min..self.full),
                (false, _) => random.random_range(min..min + 40),
            };
            lacking += self.mean - size as f64;
            sizes.push(size);
        }
        // Settle the rest a byte at a time, sparing the two extremes.
        while lacking.abs() > 0.5 {
            let size = &mut sizes[random.random_range(2..REQUESTS)];
            let nudged = size.saturating_add_signed(lacking.signum() as i64);
            if *size != self.full && self.sizes.contains(&nudged) {
                *size = nudged;
                lacking -= lacking.signum();
            }
        }
        sizes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shipped_samples_are_current_and_match_the_papers_table() {
        for workload in &WORKLOADS {
            let path = format!("{}/../../{}", env!("CARGO_MANIFEST_DIR"), workload.path());
            let shipped = std::fs::read_to_string(path).unwrap();
            assert!(shipped == workload.table(), "run `cargo xtask datasets`");
            let cell = |row: &str, column| row.split(',').nth(column).unwrap().to_owned();
            let sizes: Vec<u64> =
                shipped.lines().skip(1).map(|row| cell(row, 1).parse().unwrap()).collect();
            let seconds: f64 = cell(shipped.lines().last().unwrap(), 0).parse().unwrap();
            let bytes = sizes.iter().sum::<u64>() as f64;
            assert_eq!(*sizes.iter().min().unwrap()..=*sizes.iter().max().unwrap(), workload.sizes);
            assert!((bytes / sizes.len() as f64 - workload.mean).abs() < 0.005);
            assert!((bytes * 8.0 / seconds / 1e9 / workload.gbps - 1.0).abs() < 1e-4);
        }
    }
}

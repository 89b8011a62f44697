//! The simulator against a naive model, the profile reader, the planner and the orchestrator.

mod adaptive;
mod balance;
mod naive;
mod orchestrator;
mod planning;
mod profiles;
mod properties;
mod sharing;

use flexmesh_model::{CoreSet, Metrics, Profile, Recorder, Served, Simulator};
use flexmesh_scheduler::Policy;
use flexmesh_types::{Picos, Request};

fn paper() -> Profile {
    Profile::built_in("paper", "rocca-s").unwrap()
}

/// The paper's cores behind a link that about two and a half L cores fill.
fn linked() -> Profile {
    let link = "[link]\ngbps = 12.5\nbeat_bytes = 32\noverhead_bytes = 64\n\
                inbound_ns = 2150\noutbound_ns = 350\ndepth = 8\n";
    let text = include_str!("../../profiles/paper-rocca-s.toml").to_owned() + link;
    Profile::parse("linked", &text).unwrap()
}

/// Each request with its release time, in the order of release.
type Log = Vec<(Served, Picos)>;

fn simulate(cores: &CoreSet, policy: &Policy, depth: usize, trace: &[Request]) -> (Metrics, Log) {
    let mut log = Log::new();
    let observer = |served: &Served, release| log.push((*served, release));
    let recorder = Recorder::new(cores.iter().count(), observer);
    let mut simulator = Simulator::with_sink(cores, policy.clone(), depth, recorder).unwrap();
    for batch in trace.chunks(7) {
        simulator.feed(batch).unwrap();
    }
    (simulator.finish().unwrap(), log)
}

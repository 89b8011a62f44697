//! The state machine alone, driven as a card's driver would.

use flexmesh_model::{Adaptation, Card, Command, CoreSet, Observation, Orchestrator, Slot};
use flexmesh_scheduler::Policy;
use flexmesh_types::{Bytes, Picos};

use crate::{linked, paper};

const SECOND: u64 = 1_000_000_000_000;
/// How many requests of 1500 B an L core serves in a second.
const ONE_LARGE: f64 = 1e9 / 2415.15;

struct Driver {
    orchestrator: Orchestrator,
    seen: Observation,
    seconds: u64,
    /// Every command, with its time in milliseconds.
    log: Vec<(u64, Command)>,
}

impl Driver {
    fn new(cores: &CoreSet, policy: Policy, card: Card) -> Self {
        let settings = Adaptation { card, ..Adaptation::default() };
        let orchestrator = Orchestrator::new(cores, policy, settings).unwrap();
        Self { orchestrator, seen: Observation::default(), seconds: 0, log: Vec::new() }
    }

    fn on(names: &[&str], slots: usize) -> Self {
        let card = Card::Reconfigurable { slots, switch_time: Card::SWITCH_TIME };
        Self::new(&CoreSet::new(&paper(), names).unwrap(), Policy::default(), card)
    }

    /// One second with so many requests of each size, and all that follows before the next ends.
    /// A drain takes 1 ms.
    fn second(&mut self, requests: &[(u64, f64)]) {
        for &(size, count) in requests {
            self.seen.rank_bins[Bytes(size).rank_bin()] += count as u64;
            self.seen.bytes += Bytes(size * count as u64);
        }
        self.seconds += 1;
        while self.orchestrator.wake_at() < Picos((self.seconds + 1) * SECOND) {
            let mut now = self.orchestrator.wake_at();
            let mut commands = self.orchestrator.wake(now, &[self.seen]);
            while !commands.is_empty() {
                let millis = now.0 / 1_000_000_000;
                self.log.extend(commands.iter().map(|command| (millis, command.clone())));
                now += Picos(SECOND / 1000);
                commands = match commands[..] {
                    [.., Command::Drain(slot), _] => self.orchestrator.drained(now, slot),
                    _ => Vec::new(),
                };
            }
        }
    }

    fn story(&self) -> Vec<String> {
        let moves =
            self.log.iter().filter(|(_, command)| !matches!(command, Command::SetPolicy(_)));
        moves.map(|(millis, command)| format!("{millis} {command:?}")).collect()
    }

    fn serving(&self) -> Vec<usize> {
        self.orchestrator.slots().iter().filter_map(|slot| slot.serving()).collect()
    }
}

#[test]
fn full_card_drains_a_slot_pays_the_switch_time_and_resumes() {
    let mut driver = Driver::on(&["S"], 1);
    driver.second(&[(1500, 0.6 * ONE_LARGE)]);
    assert_eq!(
        driver.story(),
        ["1000 Drain(0)", "1001 Load { slot: 0, kind: 2 }", "1101 Resume(0)"]
    );
}

#[test]
fn empty_slot_is_filled_before_the_old_core_goes() {
    let mut driver = Driver::on(&["S"], 2);
    driver.second(&[(1500, 0.6 * ONE_LARGE)]);
    assert_eq!(
        driver.story(),
        ["1000 Load { slot: 1, kind: 2 }", "1100 Resume(1)", "1100 Drain(0)"]
    );
    assert_eq!(driver.orchestrator.slots(), [Slot::Empty, Slot::Serving(2)]);
}

#[test]
fn load_that_wavers_at_the_edge_or_dips_briefly_causes_one_change() {
    for loads in [&[0.71, 0.66][..], &[1.2, 0.1, 0.1]] {
        let mut driver = Driver::on(&["L"], 16);
        loads.iter().cycle().take(60).for_each(|load| driver.second(&[(1500, load * ONE_LARGE)]));
        assert!(!driver.log.is_empty());
        assert!(driver.log.iter().all(|&(millis, _)| millis < 2000), "{:?}", driver.story());
    }
}

#[test]
fn cores_go_only_after_the_patience_and_never_beside_a_backlog() {
    let mut driver = Driver::on(&["L", "L", "L"], 16);
    driver.seen.waiting = 1000;
    (0..10).for_each(|_| driver.second(&[]));
    driver.seen.waiting = 0;
    (0..2).for_each(|_| driver.second(&[(64, 10.0)]));
    assert!(driver.log.is_empty());
    driver.second(&[(64, 10.0)]);
    assert_eq!(driver.serving(), [0]);
}

#[test]
fn bytes_tell_how_large_the_requests_of_the_open_bin_are() {
    let cores_for = |size| {
        let mut driver = Driver::on(&["L"], 16);
        driver.second(&[(size, 100_000.0)]);
        driver.serving().len()
    };
    // These are 0.58 and 4.6 L cores of work, which at 63% take 1 and 8.
    assert_eq!((cores_for(8000), cores_for(64_000)), (1, 8));
}

#[test]
fn overload_fills_the_card_once_but_not_past_what_the_link_feeds() {
    let mut driver = Driver::on(&["S"], 4);
    (0..10).for_each(|_| driver.second(&[(1500, 20.0 * ONE_LARGE)]));
    assert_eq!(driver.serving(), [2; 4]);
    assert!(driver.log.iter().all(|&(millis, _)| millis < 2000));

    let (profile, card) = (linked(), Adaptation::default().card);
    let mut driver = Driver::new(&CoreSet::new(&profile, &["S"]).unwrap(), Policy::Fifo, card);
    (0..10).for_each(|_| driver.second(&[(1500, 20.0 * ONE_LARGE)]));
    assert_eq!(driver.serving().len(), 4);
}

#[test]
fn fixed_card_parks_resumes_and_retunes_but_never_loads() {
    let (profile, steal) = (paper(), Policy::Steal { thresholds: vec![Bytes(8000)] });
    let mut driver = Driver::new(&CoreSet::new(&profile, &["S", "L"]).unwrap(), steal, Card::Fixed);
    let thresholds = |driver: &Driver| match &driver.log.last().unwrap().1 {
        Command::SetPolicy(policy) => policy.thresholds().unwrap().to_vec(),
        other => panic!("{other:?} is last"),
    };
    let busy = [(100, 200_000.0), (3000, 200_000.0)];
    (0..5).for_each(|_| driver.second(&busy));
    assert_eq!((driver.log.len(), thresholds(&driver)), (1, vec![Bytes(500)]));

    (0..3).for_each(|_| driver.second(&[(100, 1000.0)]));
    assert_eq!(driver.orchestrator.slots(), [Slot::Serving(0), Slot::Parked(2)]);
    assert_eq!(thresholds(&driver), []);
    driver.second(&busy);
    assert_eq!(driver.story(), ["8000 Drain(1)", "9000 Resume(1)"]);
    assert_eq!(thresholds(&driver), [Bytes(500)]);
}

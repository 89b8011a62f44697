//! The thread that drives a card: it polls under load, and otherwise sleeps.

use std::{
    io,
    panic::{self, AssertUnwindSafe},
    thread,
    time::{Duration, Instant},
};

use flexmesh_types::Nanos;

use super::Pump;
use crate::engine::SPIN;

/// How soon a dropped key is wiped from the card, and how old its counters may be.
const TIDY_EVERY: Duration = Duration::from_millis(100);
/// How far a simulated card runs before new requests are looked for.
const STRIDE: Nanos = Nanos(500);

pub(crate) fn spawn(pump: Pump) -> io::Result<()> {
    let alive = pump.desk.engine.keep_alive();
    let thread = thread::Builder::new().name("flexmesh-card".into()).spawn(move || {
        drain(pump);
        drop(alive);
    });
    thread.map(drop)
}

/// Serves until the runtime has closed and nothing is outstanding, and resets the card.
pub(super) fn drain(mut pump: Pump) {
    pump.desk.bell.answer_here();
    if panic::catch_unwind(AssertUnwindSafe(|| serve(&mut pump))).is_err() {
        pump.lose("the card's bus panicked".into());
    }
    let Pump { mut desk, driver, .. } = pump;
    desk.exchange();
    // The kernel cannot remove a lost card until we let go of it.
    _ = panic::catch_unwind(AssertUnwindSafe(|| drop(driver)));
    while !desk.is_drained {
        if !desk.serve_without_card() && !desk.is_drained {
            thread::park();
        }
    }
}

fn serve(pump: &mut Pump) {
    let is_simulated = pump.driver.bus().simulated_time().is_some();
    let (mut moved, mut tidied) = (Instant::now(), Instant::now());
    let (mut is_tidy, mut holds_keys) = (true, false);
    while !pump.desk.is_drained && !pump.desk.stats.is_lost {
        if (!is_tidy || holds_keys) && tidied.elapsed() >= TIDY_EVERY {
            holds_keys = pump.driver.wipe_dropped_keys();
            if !std::mem::replace(&mut is_tidy, true) {
                pump.report();
            }
            tidied = Instant::now();
        } else if pump.turn() {
            (moved, is_tidy) = (Instant::now(), false);
        } else if pump.driver.outstanding() == 0 {
            let has_alarm = pump.desk.alarm.is_some();
            let until_tidying =
                Nanos(TIDY_EVERY.saturating_sub(tidied.elapsed()).as_nanos() as u64);
            if is_simulated && has_alarm && pump.desk.has_work {
                pump.driver.pause(pump.until_alarm(Nanos(u64::MAX)));
            } else if moved.elapsed() < SPIN {
                thread::yield_now();
            } else if has_alarm && !is_simulated {
                let most = if is_tidy && !holds_keys { Nanos(u64::MAX) } else { until_tidying };
                thread::park_timeout(Duration::from_nanos(pump.until_alarm(most).0));
            } else if is_tidy && !holds_keys {
                thread::park();
            } else {
                thread::park_timeout(Duration::from_nanos(until_tidying.0));
            }
        } else if is_simulated || moved.elapsed() < SPIN {
            pump.driver.pause(STRIDE);
        } else {
            let at_most = pump.until_alarm(Nanos(TIDY_EVERY.as_nanos() as u64));
            pump.desk.bell.sleep_on_bus(|| pump.driver.wait(at_most));
        }
    }
    pump.report();
}

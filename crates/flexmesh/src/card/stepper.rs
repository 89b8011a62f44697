use flexmesh_types::Nanos;

use super::{Pump, thread};

/// Drives a simulated card from the caller's thread, so that a run is repeatable and the caller's
/// own work takes no simulated time. It comes from [`Builder::build_stepped`](crate::Builder::build_stepped).
///
/// Dropping it shuts the runtime down, after serving all that was accepted.
pub struct Stepper(Option<Pump>);

impl Stepper {
    pub(crate) fn new(pump: Pump) -> Self {
        Self(Some(pump))
    }

    /// Runs the card until a request ends, or [`Runtime::now`](crate::Runtime::now) reaches `until`.
    /// With nothing outstanding, any time passes at once.
    pub fn step(&mut self, until: Nanos) {
        let Some(pump) = &mut self.0 else { return };
        pump.turn();
        while pause(pump, until) && !pump.turn() {}
    }

    /// Runs the card until that time or the orchestrator's next turn, and only then collects what has ended, as a busy host would.
    pub fn run_unattended(&mut self, until: Nanos) {
        let Some(pump) = &mut self.0 else { return };
        pump.turn();
        while pause(pump, until) && pump.until_alarm(until) > Nanos(0) {}
        pump.turn();
    }
}

/// Says whether there was any time left.
fn pause(pump: &mut Pump, until: Nanos) -> bool {
    let left = Nanos(until.0.saturating_sub(pump.desk.engine.now().0));
    pump.driver.pause(pump.until_alarm(left));
    pump.now();
    left > Nanos(0)
}

impl Drop for Stepper {
    fn drop(&mut self) {
        if let Some(pump) = self.0.take() {
            pump.desk.engine.close();
            thread::drain(pump);
        }
    }
}

use flexmesh_types::Nanos;

use super::{Pump, thread};

/// Drives a simulated card from the caller's thread, so that a run is repeatable and the caller's
/// own work takes no simulated time. It comes from [`Builder::build_stepped`](crate::Builder::build_stepped).
///
/// Dropping it shuts the runtime down, after serving all that was accepted.
pub struct Stepper(pub(crate) Pump);

impl Stepper {
    /// Runs the card until a request ends, or [`Runtime::now`](crate::Runtime::now) reaches `until`.
    /// With nothing outstanding, any time passes at once.
    pub fn step(&mut self, until: Nanos) {
        self.0.turn();
        while self.pause(until) && !self.0.turn() {}
    }

    /// Runs the card until that time, and only then collects what has ended, as a busy host would.
    pub fn run_unattended(&mut self, until: Nanos) {
        self.0.turn();
        while self.pause(until) {}
        self.0.turn();
    }

    /// Says whether there was any time left.
    fn pause(&mut self, until: Nanos) -> bool {
        let Pump { engine, driver, .. } = &mut self.0;
        let left = Nanos(until.0.saturating_sub(engine.now().0));
        driver.pause(left);
        engine.set_time(driver.bus());
        left > Nanos(0)
    }
}

impl Drop for Stepper {
    fn drop(&mut self) {
        self.0.engine.close();
        thread::drain(&mut self.0);
    }
}

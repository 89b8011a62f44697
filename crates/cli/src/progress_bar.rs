//! Shows on the terminal how far the reading has come.

use std::{
    io::{self, IsTerminal},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use flexmesh_trace::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);
const FRAME: Duration = Duration::from_millis(100);
const STEPS: u64 = 1000;

/// Runs `work`, and shows one bar for all its traces on the terminal if it takes long.
pub fn show_while<T>(progress: &[Progress], work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let outlasts = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !outlasts(PATIENCE) {
                return;
            }
            let bar = ProgressBar::new(STEPS).with_finish(ProgressFinish::AndClear);
            while outlasts(FRAME) {
                draw(&bar, progress);
            }
        });
        work()
    })
}

fn draw(bar: &ProgressBar, progress: &[Progress]) {
    let known = progress.iter().filter_map(Progress::fraction).reduce(|a, b| a + b);
    let fraction = known.map(|sum| sum / progress.len() as f64);
    let template = match fraction {
        Some(_) => "{msg:9} {bar:40} {percent:>3}% {elapsed}",
        None => "{msg:9} {spinner} {elapsed}",
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    bar.set_position((fraction.unwrap_or(0.0) * STEPS as f64) as u64);
    bar.set_message(progress[0].pass().to_string());
    bar.tick();
}

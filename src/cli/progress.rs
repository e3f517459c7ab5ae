//! A line of progress on the terminal, for work that takes a while.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const REDRAW_EVERY: Duration = Duration::from_millis(250);

pub struct Progress {
    label: &'static str,
    total: usize,
    started: Instant,
    /// Items done, and when the line was last drawn.
    state: Mutex<(usize, Option<Instant>)>,
}

impl Progress {
    pub fn new(label: &'static str, total: usize) -> Self {
        Self { label, total, started: Instant::now(), state: Mutex::new((0, None)) }
    }

    pub fn advance(&self) {
        let Ok(mut state) = self.state.lock() else { return };
        let (done, drawn) = &mut *state;
        *done += 1;
        if drawn.unwrap_or(self.started).elapsed() >= REDRAW_EVERY && std::io::stderr().is_terminal() {
            let left_s = self.started.elapsed().as_secs_f64() * self.total.saturating_sub(*done) as f64 / *done as f64;
            eprint!("\r\x1b[K{} {done} of {}, about {left_s:.0} s left", self.label, self.total);
            *drawn = Some(Instant::now());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.state.get_mut().is_ok_and(|(_, drawn)| drawn.is_some()) {
            eprint!("\r\x1b[K");
        }
    }
}

//! A line of progress, for work that takes a while.

use std::sync::Mutex;
use std::time::{Duration, Instant};

const REDRAW_EVERY: Duration = Duration::from_millis(250);

/// Where a host shows what long work has to say.
pub trait Screen: Sync {
    /// Takes the place of the last line of progress. An empty line clears it.
    fn show_progress(&self, line: &str);

    /// A sentence that stays. It may hold names from files.
    fn note(&self, text: &str);

    /// Called between steps. A host that has been asked to stop may unwind from here, so parallel work that reaches
    /// it needs `panic_fuse`.
    fn checkpoint(&self) {}
}

pub struct Progress<'a> {
    screen: &'a dyn Screen,
    label: &'static str,
    total: usize,
    started: Instant,
    /// Items done, and when the line was last drawn.
    state: Mutex<(usize, Option<Instant>)>,
}

impl<'a> Progress<'a> {
    pub fn new(screen: &'a dyn Screen, label: &'static str, total: usize) -> Self {
        screen.checkpoint();
        Self { screen, label, total, started: Instant::now(), state: Mutex::new((0, None)) }
    }

    pub fn advance(&self) {
        self.screen.checkpoint();
        let Ok(mut state) = self.state.lock() else { return };
        let (done, drawn) = &mut *state;
        *done += 1;
        if drawn.unwrap_or(self.started).elapsed() >= REDRAW_EVERY {
            let left_s = self.started.elapsed().as_secs_f64() * self.total.saturating_sub(*done) as f64 / *done as f64;
            self.screen.show_progress(&format!("{} {done} of {}, about {left_s:.0} s left", self.label, self.total));
            *drawn = Some(Instant::now());
        }
    }

    /// A line for each stage in turn, from a stage's name, its steps done and its steps in all.
    pub fn of_stages(screen: &'a dyn Screen) -> impl FnMut(&'static str, usize, usize) {
        let mut current: Option<(usize, Self)> = None;
        move |stage, done, total| {
            current.take_if(|(shown, line)| line.label != stage || *shown > done);
            let (shown, line) = current.get_or_insert_with(|| (0, Self::new(screen, stage, total)));
            (std::mem::replace(shown, done)..done).for_each(|_| line.advance());
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if self.state.get_mut().is_ok_and(|(_, drawn)| drawn.is_some()) {
            self.screen.show_progress("");
        }
    }
}

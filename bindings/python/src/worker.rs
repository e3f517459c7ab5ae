//! Long work on threads of its own, while the calling thread shows its progress and answers Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use segfair::internal::native::Screen;

use crate::errors::{detached, of_panic, raised};
use crate::remedy::Call;

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// `_progress.Watcher` in Python.
#[derive(FromPyObject)]
pub struct Watcher<'py> {
    /// 0 for one on each core.
    threads: usize,
    /// Takes the latest line of progress.
    show: Bound<'py, PyAny>,
}

/// What the work and the calling thread tell each other.
#[derive(Default)]
pub struct Relay {
    line: Mutex<String>,
    notes: Mutex<Vec<String>>,
    is_stopped: AtomicBool,
}

impl Relay {
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Screen for Relay {
    fn show_progress(&self, line: &str) {
        line.clone_into(&mut self.line.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn note(&self, text: &str) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(text.into());
    }

    fn checkpoint(&self) {
        if self.is_stopped.load(Ordering::Relaxed) {
            // Unlike a panic, this prints nothing.
            resume_unwind(Box::new(()));
        }
    }
}

impl Watcher<'_> {
    /// Each call has a pool of its own, since a forked process would inherit a lasting pool without its threads.
    /// After Ctrl-C it returns at once, and the work ends at its next checkpoint.
    pub fn run<T: Send + 'static>(
        &self,
        call: Call,
        work: impl FnOnce(&Arc<Relay>) -> anyhow::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let py = self.show.py();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| raised(error, call))?;
        let (relay, (sender, mut receiver)) = (Arc::new(Relay::default()), channel());
        let shared = relay.clone();
        pool.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(&shared)))));
        loop {
            let receiver = &mut receiver;
            match py.detach(move || receiver.recv_timeout(LOOK_EVERY)) {
                Ok(Ok(outcome)) => return outcome.map_err(|error| raised(error, call)),
                Ok(Err(payload)) => return Err(of_panic(&*payload)),
                Err(RecvTimeoutError::Disconnected) => return Err(of_panic(&"its thread ended")),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let line = relay.line.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let shown = py.check_signals().and_then(|()| self.show.call1((line,)));
            shown.inspect_err(|_| relay.is_stopped.store(true, Ordering::Relaxed))?;
        }
    }
}

/// Lets the tests see what becomes of a bug: in long work if there is a watcher, and otherwise in short work.
#[pyfunction]
pub fn panic_on_purpose(py: Python, watcher: Option<Watcher>) -> PyResult<()> {
    match watcher {
        Some(watcher) => watcher.run(Call::Plain, |_| panic!("on purpose")),
        None => detached(py, Call::Plain, || panic!("on purpose")),
    }
}

//! Lets long work pause, so that a caller with one thread can show progress or give the work up.
//! A pause is a future that is pending once: to cancel, stop polling.

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    /// Bytes, and of how many.
    Reading(u32, u32),
    /// Pods tried, and of how many so far. While pods are retried, seconds played, and of how many.
    Scheduling(u32, u32),
}

/// The default never pauses.
#[derive(Default)]
pub struct Pace {
    is_due: Option<Box<dyn Fn() -> bool>>,
    progress: Cell<Option<Progress>>,
    /// Of work that takes many runs, whose own progress would say little.
    overall: Cell<Option<Progress>>,
}

impl Pace {
    pub fn pausing_when(is_due: impl Fn() -> bool + 'static) -> Self {
        Self {
            is_due: Some(Box::new(is_due)),
            ..Self::default()
        }
    }

    /// As of the latest pause.
    pub fn progress(&self) -> Option<Progress> {
        self.overall.get().or(self.progress.get())
    }

    /// Notes that `done` of some `steps` are done. With no steps, each run speaks for itself again.
    pub(crate) fn reach(&self, done: usize, steps: usize) {
        self.overall
            .set((steps > 0).then_some(Progress::Scheduling(done as u32, steps as u32)));
    }

    pub async fn pause_if_due(&self, progress: Progress) {
        let mut is_due = self.is_due.as_ref().is_some_and(|is_due| is_due());
        self.progress.set(Some(progress));
        std::future::poll_fn(|_| match std::mem::take(&mut is_due) {
            true => Poll::Pending,
            false => Poll::Ready(()),
        })
        .await;
    }
}

/// Does paced work from start to end.
pub fn at_once<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

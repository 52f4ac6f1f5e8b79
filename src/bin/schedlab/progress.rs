//! A progress bar on standard error, where that is a terminal.

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use schedlab::base::{Pace, Progress};

const PERIOD: Duration = Duration::from_millis(150);

/// Does the work to its end. Quick work shows nothing.
pub fn with_bar<T>(label: &str, work: impl AsyncFnOnce(&Pace) -> T) -> T {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%");
    let bar = ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_message(label.to_owned())
        .with_finish(ProgressFinish::AndClear);
    let drawn = Cell::new(Instant::now());
    let pace = match bar.is_hidden() {
        true => Pace::default(),
        false => Pace::pausing_when(move || {
            let is_due = drawn.get().elapsed() > PERIOD;
            drawn.update(|last| if is_due { Instant::now() } else { last });
            is_due
        }),
    };
    let mut work = pin!(work(&pace));
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
        if let Some(Progress::Reading(done, all) | Progress::Scheduling(done, all)) =
            pace.progress()
        {
            bar.set_length(all.into());
            bar.set_position(done.into());
        }
    }
}

/// For work that cannot say how far it is.
pub fn with_spinner<T>(label: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner()
        .with_message(label)
        .with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(PERIOD);
    }
    work()
}

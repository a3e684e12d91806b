//! A progress bar on standard error, shown only on a terminal and only once work has taken a while.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::terminal;
use crate::task::{self, Progress};

const QUIET_START: Duration = Duration::from_millis(300);
const TEMPLATE: &str = "{msg} {wide_bar} {percent:>3}%  {eta} left";

thread_local! {
    static BAR: RefCell<Option<ProgressBar>> = const { RefCell::new(None) };
}

/// Shows whatever `work` reports.
pub async fn shown<T>(work: impl Future<Output = T>) -> T {
    let began = Instant::now();
    let listener = move |progress| {
        if began.elapsed() > QUIET_START {
            draw(progress);
        }
    };
    let output = task::watching(Rc::new(listener), work).await;
    clear();
    output
}

/// Makes way for a line of output. The next report brings the bar back.
pub fn clear() {
    if let Some(bar) = BAR.take() {
        bar.finish_and_clear();
    }
}

fn draw(Progress { stage, done, total }: Progress) {
    let style = || ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
    BAR.with_borrow_mut(|bar| {
        let bar = bar.get_or_insert_with(|| ProgressBar::new(total).with_style(style()));
        if bar.length() != Some(total) || done < bar.position() {
            bar.set_length(total);
            bar.reset_eta();
        }
        bar.set_position(done);
        bar.set_message(terminal::safe(stage));
    });
}

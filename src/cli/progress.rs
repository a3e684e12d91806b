//! A progress bar on standard error, shown only on a terminal and only once work has taken a while.
//! A wait for a host gets a line, on a terminal or not.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::terminal;
use crate::source::http::Wait;
use crate::task::{self, Progress};

const QUIET_START: Duration = Duration::from_millis(300);
const TEMPLATE: &str = "{msg} {wide_bar} {percent:>3}%  {eta} left";

thread_local! {
    static BAR: RefCell<Option<ProgressBar>> = const { RefCell::new(None) };
    static WAIT: RefCell<Option<Wait>> = const { RefCell::new(None) };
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

/// Says once why nothing is moving.
pub fn announce(wait: Option<Wait>) {
    let earlier = WAIT.replace(wait.clone());
    let goes_on = |wait: &Wait| earlier.is_some_and(|earlier| earlier.cause == wait.cause && earlier.host == wait.host);
    if let Some(wait) = wait.filter(|wait| !goes_on(wait)) {
        clear();
        let _ = writeln!(io::stderr(), "ndpeek: {}", terminal::safe(wait));
    }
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

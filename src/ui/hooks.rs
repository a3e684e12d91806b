//! Hooks that many components share.

mod events;
mod idle;
mod scroll;
mod staged;
mod task;

pub use self::events::{use_event, use_size, use_window_event};
pub use self::idle::when_idle;
pub use self::scroll::{Count, Direction, Scroll, use_following_end, use_revealing, use_scroll, use_scroll_keys};
pub use self::staged::{Discovered, redrawing, use_reading};
pub use self::task::{Activity, Loaded, Publisher, use_job, use_task};

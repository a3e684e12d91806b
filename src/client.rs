//! The caller's side of the engine: a pool of workers, and passes that are shared among them.

mod bundle;
mod compare;
mod held;
mod map_reduce;
mod overview;
mod pool;
mod scan;
#[cfg(not(target_arch = "wasm32"))]
mod threads;
mod waits;

pub use self::bundle::Bundle;
pub use self::compare::PendingArrays;
pub use self::held::prepare;
pub use self::overview::Overview;
pub use self::pool::{Inbox, Pool, Port, Spawner};
pub use self::scan::{ArrayScan, scan};

//! NumPy's `.npy` and `.npz`, and its names for dtypes, which other formats borrow.
//! <https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html>

mod descr;
mod header;
mod literal;
mod long_double;
pub mod npy;
pub mod npz;
mod scipy;

pub use self::descr::Descr;
pub use self::literal::{Literal, unescape};

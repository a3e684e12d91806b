//! The stated limits, and the refusals that name them.

use crate::{Error, Result, human};

pub const NESTING: usize = 500;
pub const AXES: usize = 64;
pub const MEMBERS: u64 = 2_000_000;
/// For any one thing that must be decoded whole: a document, a row, a pickle, a chunk.
pub const WHOLE_BYTES: u64 = 512 << 20;
pub const HEADER_BYTES: u64 = 100_000_000;
/// Of a value in an expression that must be held whole.
pub const HELD_CELLS: u64 = 1 << 22;
/// The shorter side of a matrix for `svdvals` or `pca`.
pub const DECOMPOSED_SIDE: u64 = 4096;
/// The fields that one path with stars may match.
pub const STACKED_FIELDS: usize = 10_000;

pub fn check_held(what: &str, cells: u64) -> Result<()> {
    let what = format!("holding {what}, with {},", human::counted(cells, "cell"));
    if cells <= HELD_CELLS { Ok(()) } else { Err(Error::Limit { what, limit: human::counted(HELD_CELLS, "cell") }) }
}

pub fn check_nesting(depth: usize) -> Result<()> {
    if depth <= NESTING { Ok(()) } else { Err(too_deep()) }
}

pub fn too_deep() -> Error {
    Error::Limit { what: "the depth of nesting".to_owned(), limit: format!("{NESTING} levels") }
}

pub fn check_axes(axes: usize) -> Result<()> {
    check(axes <= AXES, || (format!("an array of {axes} axes"), format!("{AXES} axes")))
}

pub fn check_members(members: u64) -> Result<()> {
    let named = |number| human::counted(number, "member");
    check(members <= MEMBERS, || (format!("an archive of {}", named(members)), named(MEMBERS)))
}

/// `what` reads like "a JSON document". The size that comes back is safe to allocate.
pub fn check_whole(what: &str, bytes: u64) -> Result<usize> {
    check(bytes <= WHOLE_BYTES, || (format!("{what} of {}", human::bytes(bytes)), "512 MiB decoded whole".to_owned()))?;
    Ok(bytes as usize)
}

pub fn check_header(bytes: u64) -> Result<usize> {
    check(bytes <= HEADER_BYTES, || (format!("a header of {}", human::counted(bytes, "byte")), "100 MB".to_owned()))?;
    Ok(bytes as usize)
}

/// Parsed, a document within the limit can take many times its size, and more than there is.
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).map_err(|_| Error::Unsupported("it has more items than fit in memory".to_owned()))
}

fn check(within: bool, names: impl FnOnce() -> (String, String)) -> Result<()> {
    if within {
        return Ok(());
    }
    let (what, limit) = names();
    Err(Error::Limit { what, limit })
}

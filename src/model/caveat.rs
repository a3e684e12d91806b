//! What a reader must be told about a node, since its values alone would mislead.

use std::fmt;

use crate::source::{SourceRef, SourceWindow};
use crate::{Result, human};

/// It holds for all that lies under the node too.
#[derive(Clone)]
pub enum Caveat {
    /// The file goes on after what is shown. `what` reads like "a second array".
    Unread { what: &'static str, bytes: SourceRef },
    /// The format has checksums, but the writer was told to leave them out.
    NoChecksums,
}

impl Caveat {
    /// For whatever `source` holds from `end` on. If that begins with `signature`, it is `another` of the same kind.
    pub async fn unread(source: &SourceRef, end: u64, another: Option<(&[u8], &'static str)>) -> Result<Option<Self>> {
        if end >= source.size() {
            return Ok(None);
        }
        let bytes = SourceWindow::over(source.clone(), end, source.size() - end)?;
        // To look would take a pass over a compressed stream.
        let what = match another.filter(|_| !source.access().sequential) {
            Some((signature, what)) if bytes.read_up_to(0, signature.len() as u64).await? == signature => what,
            _ => "more data",
        };
        Ok(Some(Self::Unread { what, bytes }))
    }

    /// For a row of the tree.
    pub fn in_short(&self) -> &'static str {
        match self {
            Self::Unread { .. } => "more follows, not shown",
            Self::NoChecksums => "unverified",
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unread { what, bytes } => {
                write!(f, "the file goes on with {what}, which is not shown ({} more)", human::bytes(bytes.size()))
            }
            Self::NoChecksums => f.write_str("the file was saved without checksums, so its values are unverified"),
        }
    }
}

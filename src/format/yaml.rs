//! YAML, with the tags that Myia adds for tuples, arrays and NumPy's scalars. Plain scalars follow the core schema.
//! <https://yaml.org/spec/1.2.2/>, <https://github.com/mila-iqia/myia/blob/master/myia/utils/serialize.py>

mod binary;
mod compose;
mod edits;
mod entries;
mod scalar;
mod stream;
mod tree;

use std::borrow::Cow;

use super::{Opening, Readers, STORAGE};
use crate::container::Member;
use crate::model::Node;
use crate::{Error, Result};

pub fn open(_: Readers, member: Member) -> Opening {
    Box::pin(read(member))
}

async fn read(member: Member) -> Result<Node> {
    let bytes = member.source.read_whole("a YAML document").await?;
    let text = match encoding_rs::UTF_8.decode(&bytes) {
        (_, encoding, true) => return Err(Error::malformed("YAML", format!("it is not text in {}", encoding.name()))),
        (Cow::Borrowed(text), ..) => bytes.slice_ref(text.as_bytes()),
        (Cow::Owned(text), ..) => text.into(),
    };
    Ok(tree::root(compose::parse(&text).await)?.with_fact(STORAGE, "Format", "YAML"))
}

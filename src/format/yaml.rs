//! YAML, with the tags that Myia adds for tuples, arrays and NumPy's scalars. Plain scalars follow the core schema.
//! <https://yaml.org/spec/1.2.2/>, <https://github.com/mila-iqia/myia/blob/master/myia/utils/serialize.py>

mod binary;
mod compose;
mod edits;
mod entries;
mod scalar;
mod stream;
mod tree;

use super::{Opening, Readers, text};
use crate::Result;
use crate::container::Member;
use crate::model::Node;

pub fn open(_: Readers, member: Member) -> Opening {
    Box::pin(read(member))
}

async fn read(member: Member) -> Result<Node> {
    let text = text::as_utf8(member.source.read_whole("a YAML document").await?)?;
    if let Err(error) = std::str::from_utf8(&text) {
        let line = 1 + memchr::memchr_iter(b'\n', &text[..error.valid_up_to()]).count();
        return Err(text::not_utf8().within(format!("line {line}")));
    }
    Ok(tree::root(compose::parse(&text).await)?.in_format("YAML"))
}

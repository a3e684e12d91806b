//! Python's pickle, protocols 0 to 5, read as data: nothing in it is ever imported or called.
//!
//! [`machine`] runs the opcodes into a graph of [`object`]s, in which a call stays a note of what was to be called.
//! [`tree`] then shows that graph as nodes, recognising the calls that rebuild arrays, tensors and common values.

mod blob;
mod entries;
mod input;
mod machine;
mod ndarray;
mod object;
mod object_array;
mod opcode;
mod scalar;
mod tensor;
mod tree;

use std::rc::Rc;

pub use self::object::Pickle;
use self::opcode::Op;
pub use self::tensor::TensorStore;
use super::{FileReader, Probe};
use crate::model::{Caveat, Node, PythonStep};
use crate::source::SourceRef;
use crate::{Error, Result};

/// So many sound opcodes in a row are not text in some other format.
const CONVINCING_OPCODES: usize = 200;
const PROTOCOL_OPCODE: u8 = 0x80;
/// How much of a broken pickle is searched for changed line ends.
const SEARCHED_BYTES: u64 = 1 << 20;
/// A longer pickle is mostly arrays, and its checksum is checked when one of them is read.
const CHECKED_AT_ONCE_BYTES: u64 = 64 << 20;

pub const READER: FileReader = FileReader { claims, open: |_, member| Box::pin(open(member.source)) };

async fn open(source: SourceRef) -> Result<Node> {
    let pickle = Pickle::read(source.clone(), 0).await?;
    let unread = Caveat::unread(&source, pickle.end, Some((&[PROTOCOL_OPCODE], "a second pickle"))).await?;
    let load = PythonStep {
        unpickles: true,
        steps_forward_only: pickle.globals().any(|global| global.starts_with("torch.")),
        // Python 2's arrays only load with this encoding, which changes nothing for Python 3's.
        ..PythonStep::new(&["import pickle"], "pickle.load(", ".open(\"rb\"), encoding=\"latin1\")")
    };
    Ok(pickle.into_node().await?.with_caveat(unread).reached_by(load))
}

impl Pickle {
    /// The pickle that begins at `start`.
    pub async fn read(source: SourceRef, start: u64) -> Result<Self> {
        let pickle = machine::run(&source, start).await;
        // A bad checksum is the better explanation of a bad opcode.
        if source.size() <= CHECKED_AT_ONCE_BYTES && !source.access().remote {
            source.verify().await?;
        }
        let is_misshapen = |error: &Error| matches!(error, Error::Malformed { .. } | Error::CutShort(_));
        if pickle.as_ref().is_err_and(is_misshapen) && has_only_crlf(&source.read_up_to(start, SEARCHED_BYTES).await?) {
            return Err(changed_line_ends());
        }
        pickle
    }

    pub fn with_store(self, store: TensorStore) -> Self {
        Self { store: Some(store), ..self }
    }

    pub async fn into_node(self) -> Result<Node> {
        let protocol = if self.protocol < 2 { "0 or 1".to_owned() } else { self.protocol.to_string() };
        let pickle = Rc::new(self);
        Ok(tree::node(&pickle, pickle.root).await?.with_storage_detail("Pickle protocol", protocol))
    }
}

/// Protocols 0 and 1 have no signature, so their opcodes must prove themselves.
fn claims(probe: &Probe) -> bool {
    let is_named = [".pkl", ".pickle"].iter().any(|ending| probe.name.to_lowercase().ends_with(ending));
    let is_about_line_ends = |error: Error| error == changed_line_ends();
    let mut rest = match &probe.head[..] {
        [PROTOCOL_OPCODE, 2..=5, after @ ..] => return opcode::decode(after).err().is_none_or(is_about_line_ends),
        head @ [b'(' | b'c' | b']' | b'}', ..] => head,
        head if is_named => head,
        _ => return false,
    };
    for count in 0..CONVINCING_OPCODES {
        let is_enough = count > 3 && probe.size > probe.head.len() as u64;
        let length = match opcode::decode(rest) {
            Ok(Some((Op::Stop, _))) => return count > 0,
            Ok(Some((Op::Payload(_, bytes), length))) => bytes.saturating_add(length as u64),
            Ok(Some((_, length))) => length as u64,
            Ok(None) => return is_enough,
            Err(error) if is_named => return is_about_line_ends(error) || (count > 0 && has_only_crlf(&probe.head)),
            Err(error) => return is_about_line_ends(error) && count > 1,
        };
        match usize::try_from(length).ok().and_then(|length| rest.get(length..)) {
            Some(after) => rest = after,
            None => return is_enough,
        }
    }
    true
}

fn has_only_crlf(bytes: &[u8]) -> bool {
    let mut line_ends = memchr::memchr_iter(b'\n', bytes).peekable();
    line_ends.peek().is_some() && line_ends.all(|at| bytes[..at].ends_with(b"\r"))
}

/// They cannot be changed back, since a string may have held a CR of its own.
fn changed_line_ends() -> Error {
    malformed("its line ends were changed to CRLF, as by Git on Windows or a file opened as text; copy it as binary")
}

fn malformed(cause: impl ToString) -> Error {
    Error::malformed("pickle", cause)
}

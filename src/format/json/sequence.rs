//! Several values one after another, however they are laid out: as `jq` prints them, or as `json.dump` in a loop.

use bytes::Bytes;

use super::cursor::Cursor;
use super::fault::SyntaxFault;
use crate::model::PythonStep;
use crate::{Result, task};

const STEP_BYTES: usize = 2 << 20;
const LOAD_ALL: &str = "def load_all(text, **options):
    values, decoder, end = [], json.JSONDecoder(**options), 0
    while start := re.compile(r\"[^\\s\\ufeff]\").search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        values.append(value)
    return values";

/// Whether a sound list or object is followed by another.
pub fn is_sequence(text: &[u8]) -> bool {
    let mut cursor = Cursor::new(text);
    let is_at_nested = |cursor: &mut Cursor| matches!(cursor.peek(), Ok(b'[' | b'{'));
    is_at_nested(&mut cursor) && cursor.skip().is_ok() && is_at_nested(&mut cursor)
}

/// The same values as JSON Lines.
pub async fn as_lines(text: &[u8]) -> Result<Bytes> {
    let mut cursor = Cursor::new(text);
    let mut lines = Vec::with_capacity(text.len());
    while cursor.peek().is_ok() {
        let steps = cursor.at / STEP_BYTES;
        let value = cursor.skip().map_err(|fault: SyntaxFault| fault.explain(text, 1))?;
        lines.extend(value.iter().map(|byte| if *byte == b'\n' { b' ' } else { *byte }));
        lines.push(b'\n');
        if cursor.at / STEP_BYTES > steps {
            task::report("Reading JSON", cursor.at as u64, text.len() as u64);
            task::pace().await;
        }
    }
    Ok(lines.into())
}

pub fn load_step(text: &[u8], is_utf16: bool) -> PythonStep {
    let (mut setup, hook) = super::python_hook(text);
    setup.extend(["import re", LOAD_ALL]);
    let encoding = if is_utf16 { "utf-16" } else { "utf-8" };
    PythonStep::new(&setup, "load_all(", &format!(".open(\"rb\").read().decode(\"{encoding}\"){hook})"))
}

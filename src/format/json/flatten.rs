//! Scalars and evenly nested lists, straight from their text onto a [`Stack`].

use super::cells::read_cell;
use super::cursor::Cursor;
use crate::limits;
use crate::model::{Stack, Value};

/// A longer item is read as a list of its own, a part at a time.
const MAX_FLATTENED_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Flattener {
    shape: Vec<u64>,
    values: Vec<Value>,
}

impl Flattener {
    /// Pushes an item, and says whether it did. It declines whatever is not plain.
    pub fn push(&mut self, text: &[u8], stack: &mut Stack) -> bool {
        self.shape.clear();
        self.values.clear();
        let mut cursor = Cursor::new(text);
        let is_plain =
            text.len() <= MAX_FLATTENED_BYTES && self.flatten(&mut cursor, 0).is_some() && cursor.finish().is_ok();
        if is_plain {
            stack.push(&self.shape, self.values.drain(..));
        }
        is_plain
    }

    fn flatten(&mut self, cursor: &mut Cursor, axis: usize) -> Option<()> {
        if cursor.peek().ok()? != b'[' {
            self.values.push(read_cell(cursor, |datum| datum.into_value()).ok()??);
            return (axis == self.shape.len()).then_some(());
        }
        // The way down to the first value sets the shape, which the rest must keep to.
        let is_first = self.values.is_empty() && axis + 1 < limits::AXES;
        self.shape.extend(is_first.then_some(0));
        let mut has_next = axis < self.shape.len() && cursor.enter(b']').ok()?;
        let mut count = 0;
        while has_next {
            self.flatten(cursor, axis + 1)?;
            count += 1;
            has_next = cursor.another(b']').ok()?;
        }
        if is_first {
            self.shape[axis] = count;
        }
        (count > 0 && self.shape[axis] == count).then_some(())
    }
}

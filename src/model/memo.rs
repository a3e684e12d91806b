//! What a pass over a list found out, kept for as long as the list is.
//! It is small and dear, so it stays out of the block cache, from which the next pass would push it.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use super::Items;
use crate::Result;

const MAX_ENTRIES: usize = 512;

struct MemoEntry {
    items: Weak<dyn Items>,
    column: Option<String>,
    result: Rc<dyn Any>,
}

thread_local! {
    /// Least recently used first.
    static ENTRIES: RefCell<VecDeque<MemoEntry>> = const { RefCell::new(VecDeque::new()) };
}

/// The result of this type about `items`. It must not hold on to them.
pub async fn memoised<T: 'static>(items: &Rc<dyn Items>, find: impl Future<Output = Result<T>>) -> Result<Rc<T>> {
    // A column is made anew each time that it is named, so its results are filed under its table.
    let (items, column) = items.as_column().map_or((items, None), |(table, name)| (table, Some(name.to_owned())));
    let items = Rc::downgrade(items);
    let known = ENTRIES.with_borrow_mut(|entries| {
        entries.retain(|entry| entry.items.strong_count() > 0);
        let is_it = |entry: &MemoEntry| entry.items.ptr_eq(&items) && entry.column == column && entry.result.is::<T>();
        entries.remove(entries.iter().position(is_it)?)?.result.downcast().ok()
    });
    let result = match known {
        Some(result) => result,
        None => Rc::new(find.await?),
    };
    ENTRIES.with_borrow_mut(|entries| {
        entries.drain(..(entries.len() + 1).saturating_sub(MAX_ENTRIES));
        entries.push_back(MemoEntry { items, column, result: result.clone() });
    });
    Ok(result)
}

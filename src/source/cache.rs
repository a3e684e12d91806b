//! One cache for the whole thread, so that blocks, checkpoints and decoded chunks share one budget.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::rc::Rc;

use hashlink::LinkedHashMap;

const DEFAULT_BUDGET_BYTES: usize = 192 << 20;
const ENTRY_OVERHEAD_BYTES: usize = 128;

struct Entry {
    value: Rc<dyn Any>,
    bytes: usize,
}

struct Store {
    /// By shelf and slot, least recently used first.
    entries: LinkedHashMap<(u64, u64), Entry>,
    bytes: usize,
    budget: usize,
}

thread_local! {
    static STORE: RefCell<Store> =
        RefCell::new(Store { entries: LinkedHashMap::new(), bytes: 0, budget: DEFAULT_BUDGET_BYTES });
    static SHELVES: Cell<u64> = const { Cell::new(0) };
}

pub fn set_budget(bytes: usize) {
    STORE.with_borrow_mut(|store| store.budget = bytes);
}

/// One owner's numbered slots in the cache. Anything put there may be gone by the next call.
pub struct Shelf<T> {
    id: u64,
    values: PhantomData<T>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { id: SHELVES.replace(SHELVES.get() + 1), values: PhantomData }
    }
}

impl<T: 'static> Shelf<T> {
    pub fn get(&self, slot: u64) -> Option<Rc<T>> {
        let value = STORE.with_borrow_mut(|store| Some(store.entries.to_back(&(self.id, slot))?.value.clone()))?;
        value.downcast().ok()
    }

    pub fn take(&self, slot: u64) -> Option<Rc<T>> {
        let entry = STORE.with_borrow_mut(|store| {
            let entry = store.entries.remove(&(self.id, slot))?;
            store.bytes -= entry.bytes;
            Some(entry)
        })?;
        entry.value.downcast().ok()
    }

    /// `bytes` is the memory that `value` holds. A value larger than the whole budget is not kept.
    pub fn put(&self, slot: u64, value: Rc<T>, bytes: usize) {
        self.take(slot);
        let bytes = bytes.saturating_add(ENTRY_OVERHEAD_BYTES);
        // Dropped after the store is released, since a value's own drop may use the cache.
        let mut evicted = Vec::new();
        STORE.with_borrow_mut(|store| {
            if bytes > store.budget {
                return;
            }
            while store.bytes + bytes > store.budget
                && let Some((_, oldest)) = store.entries.pop_front()
            {
                store.bytes -= oldest.bytes;
                evicted.push(oldest);
            }
            store.bytes += bytes;
            store.entries.insert((self.id, slot), Entry { value, bytes });
        });
    }
}

//! One cache for the whole thread, so that blocks, checkpoints and decoded chunks share one budget.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::rc::Rc;

use hashlink::LinkedHashMap;

const DEFAULT_BUDGET_BYTES: usize = 192 << 20;
const ENTRY_OVERHEAD_BYTES: usize = 128;

struct CacheEntry {
    value: Rc<dyn Any>,
    bytes: usize,
}

struct Cache {
    /// By cache handle and slot, least recently used first.
    entries: LinkedHashMap<(u64, u64), CacheEntry>,
    /// The keys of `entries` in order, so that an owner's can be found.
    keys: BTreeSet<(u64, u64)>,
    bytes: usize,
    budget: usize,
}

impl Cache {
    /// The caller must drop the entry after releasing the store, since a value's own drop may use the cache.
    fn remove(&mut self, key: (u64, u64)) -> Option<CacheEntry> {
        let entry = self.entries.remove(&key)?;
        self.keys.remove(&key);
        self.bytes -= entry.bytes;
        Some(entry)
    }
}

thread_local! {
    static STORE: RefCell<Cache> =
        RefCell::new(Cache { entries: LinkedHashMap::new(), keys: BTreeSet::new(), bytes: 0, budget: DEFAULT_BUDGET_BYTES });
    static HANDLE_COUNT: Cell<u64> = const { Cell::new(0) };
}

pub fn set_budget(bytes: usize) {
    STORE.with_borrow_mut(|store| store.budget = bytes);
}

pub fn budget() -> usize {
    STORE.with_borrow(|store| store.budget)
}

/// One owner's numbered slots in the cache. Anything put there may be gone by the next call, and goes with the owner.
pub struct CacheHandle<T> {
    id: u64,
    values: PhantomData<T>,
}

impl<T> Default for CacheHandle<T> {
    fn default() -> Self {
        Self { id: HANDLE_COUNT.replace(HANDLE_COUNT.get() + 1), values: PhantomData }
    }
}

impl<T> Drop for CacheHandle<T> {
    fn drop(&mut self) {
        // The store is gone already if the thread is ending.
        let _removed = STORE.try_with(|store| {
            let mut store = store.borrow_mut();
            let own: Vec<_> = store.keys.range((self.id, 0)..=(self.id, u64::MAX)).copied().collect();
            own.into_iter().map(|key| store.remove(key)).collect::<Vec<_>>()
        });
    }
}

impl<T: 'static> CacheHandle<T> {
    pub fn get(&self, slot: u64) -> Option<Rc<T>> {
        let value = STORE.with_borrow_mut(|store| Some(store.entries.to_back(&(self.id, slot))?.value.clone()))?;
        value.downcast().ok()
    }

    pub fn take(&self, slot: u64) -> Option<Rc<T>> {
        STORE.with_borrow_mut(|store| store.remove((self.id, slot)))?.value.downcast().ok()
    }

    /// `bytes` is the memory that `value` holds. A value larger than the whole budget is not kept.
    pub fn put(&self, slot: u64, value: Rc<T>, bytes: usize) {
        self.take(slot);
        let bytes = bytes.saturating_add(ENTRY_OVERHEAD_BYTES);
        if bytes > budget() {
            return;
        }
        let mut evicted = Vec::new();
        STORE.with_borrow_mut(|store| {
            while store.bytes + bytes > store.budget
                && let Some((&oldest, _)) = store.entries.front()
            {
                evicted.push(store.remove(oldest));
            }
            store.bytes += bytes;
            store.keys.insert((self.id, slot));
            store.entries.insert((self.id, slot), CacheEntry { value, bytes });
        });
    }
}

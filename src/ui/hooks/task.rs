//! Work that a component waits for. It is cancelled when its inputs change or the component goes.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::rc::Rc;

use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use web_sys::Element;
use yew::prelude::*;

use super::idle::Foreground;
use crate::engine::Job;
use crate::task::{self, Progress};
use crate::web::pool;
use crate::{Error, Result};

/// The state of a task.
pub struct Loaded<T> {
    /// The result, a part of it, or while there is neither the result for earlier inputs.
    pub latest: Option<Rc<T>>,
    pub is_stale: bool,
    pub is_final: bool,
    pub error: Option<Error>,
}

impl<T> Loaded<T> {
    /// The whole result for the present inputs.
    pub fn ready(&self) -> Option<&Rc<T>> {
        self.latest.as_ref().filter(|_| self.is_final)
    }

    /// The result for the present inputs, or a part of it.
    pub fn current(&self) -> Option<&Rc<T>> {
        self.latest.as_ref().filter(|_| !self.is_stale)
    }
}

impl<T> Clone for Loaded<T> {
    fn clone(&self) -> Self {
        Self { latest: self.latest.clone(), error: self.error.clone(), ..*self }
    }
}

impl<T> Default for Loaded<T> {
    fn default() -> Self {
        Self { latest: None, is_stale: false, is_final: false, error: None }
    }
}

impl<T> PartialEq for Loaded<T> {
    fn eq(&self, other: &Self) -> bool {
        let identity = |loaded: &Self| (loaded.latest.as_ref().map(Rc::as_ptr), loaded.is_stale, loaded.is_final);
        identity(self) == identity(other) && self.error == other.error
    }
}

/// Lets a task show parts of its result on the way.
pub struct Publisher<T>(Rc<Slot>, PhantomData<T>);

impl<T: 'static> Publisher<T> {
    pub fn publish(&self, partial: T) {
        self.0.put(Ok(Rc::new(partial)), false);
    }
}

/// The tasks under way in the selected node's pane.
#[derive(Default)]
pub struct Activity {
    pub element: NodeRef,
    pub on_change: RefCell<Callback<()>>,
    /// Each task's latest progress, oldest task first.
    tasks: RefCell<Vec<(u64, Option<Progress>)>>,
    next_id: Cell<u64>,
}

impl PartialEq for Activity {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Activity {
    pub fn progress(&self) -> Option<Progress> {
        self.tasks.borrow().iter().find_map(|(_, progress)| progress.clone())
    }

    /// Sets `aria-busy`. It must be cleared only once the results are drawn, and so is not left to a render.
    pub fn mark(&self) {
        let is_busy = !self.tasks.borrow().is_empty();
        let _ = self.element.cast::<Element>().map(|element| element.set_attribute("aria-busy", &is_busy.to_string()));
    }

    fn changed(&self) {
        let on_change = self.on_change.borrow().clone();
        on_change.emit(());
    }
}

/// One task's place in the activity.
struct Busy(Rc<Activity>, u64, Foreground);

impl Busy {
    fn begin(activity: Rc<Activity>) -> Self {
        let id = activity.next_id.replace(activity.next_id.get() + 1);
        activity.tasks.borrow_mut().push((id, None));
        activity.mark();
        Self(activity, id, Foreground::begin())
    }

    fn report(&self, progress: Progress) {
        self.0
            .tasks
            .borrow_mut()
            .iter_mut()
            .filter(|(id, _)| *id == self.1)
            .for_each(|(_, own)| *own = Some(progress.clone()));
        self.0.changed();
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.tasks.borrow_mut().retain(|(id, _)| *id != self.1);
        self.0.changed();
    }
}

/// Values are untyped here, so that this is compiled once and not once for each kind of result.
struct Slot {
    loaded: RefCell<Loaded<Rc<dyn Any>>>,
    redraw: UseForceUpdateHandle,
}

struct AbortGuard(Option<AbortHandle>);

impl Drop for AbortGuard {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortHandle::abort);
    }
}

impl Slot {
    fn put(&self, outcome: Result<Rc<dyn Any>>, is_final: bool) {
        *self.loaded.borrow_mut() = match outcome {
            Ok(value) => Loaded { latest: Some(Rc::new(value)), is_final, ..Loaded::default() },
            Err(error) => Loaded { error: Some(error), ..Loaded::default() },
        };
        self.redraw.force_update();
    }

    fn start(
        self: &Rc<Self>,
        work: Option<LocalBoxFuture<'static, Result<Rc<dyn Any>>>>,
        activity: Option<Rc<Activity>>,
    ) -> AbortGuard {
        let latest = self.loaded.take().latest.filter(|_| work.is_some());
        *self.loaded.borrow_mut() = Loaded { latest, is_stale: true, ..Loaded::default() };
        let Some(work) = work else { return AbortGuard(None) };
        let slot = self.clone();
        let busy = activity.map(Busy::begin).map(Rc::new);
        let (work, abort) = abortable(async move {
            let reporter = busy.clone();
            let listener =
                Rc::new(move |progress: Progress| reporter.iter().for_each(|busy| busy.report(progress.clone())));
            slot.put(task::watching(listener, work).await, true);
            drop(busy);
        });
        wasm_bindgen_futures::spawn_local(async move { _ = work.await });
        AbortGuard(Some(abort))
    }
}

/// Runs `start` whenever `inputs` change, unless they are `None`. Inside the pane, the pane is busy meanwhile.
#[hook]
pub fn use_task<I, T, S, F>(inputs: Option<I>, start: S) -> Loaded<T>
where
    I: Clone + PartialEq + 'static,
    T: 'static,
    S: FnOnce(I, Publisher<T>) -> F,
    F: Future<Output = Result<T>> + 'static,
{
    let (slot, activity) = use_slot();
    use_memo(inputs, |inputs| {
        let work = inputs.clone().map(|inputs| start(inputs, Publisher(slot.clone(), PhantomData)));
        slot.start(work.map(|work| Box::pin(async { Ok(Rc::new(work.await?) as Rc<dyn Any>) }) as _), activity)
    });
    let Loaded { latest, is_stale, is_final, error } = slot.loaded.borrow().clone();
    Loaded { latest: latest.and_then(|value| Rc::clone(&*value).downcast().ok()), is_stale, is_final, error }
}

#[hook]
fn use_slot() -> (Rc<Slot>, Option<Rc<Activity>>) {
    let redraw = use_force_update();
    (use_memo((), |()| Slot { loaded: RefCell::default(), redraw }), use_context())
}

#[hook]
pub fn use_job<J: Job + Clone + PartialEq>(job: Option<J>) -> Loaded<J::Output> {
    use_task(job, |job, _| async move { pool().run(&job).await })
}

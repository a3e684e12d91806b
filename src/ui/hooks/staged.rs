//! Work in two stages: one that finds out what there is to read, and one that reads it and may have to be asked for.

use std::rc::Rc;
use std::time::Duration;

use yew::prelude::*;

use super::{Publisher, use_task};
use crate::engine::Load;
use crate::task::Throttle;
use crate::ui::controls::button;
use crate::{Error, Result, human};

const REDRAW_INTERVAL: Duration = Duration::from_millis(120);

type Redraw = Box<dyn Fn()>;

/// What the first stage found, which is equal only to itself.
pub struct Discovered<T>(pub Rc<T>);

impl<T> Clone for Discovered<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Discovered<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// Asks for a redraw now and then, for a result that changes in place.
pub fn redrawing(publisher: Publisher<u64>) -> impl Fn() {
    let throttle = Throttle::new(Duration::ZERO, REDRAW_INTERVAL);
    let revision = std::cell::Cell::new(0);
    move || {
        if throttle.is_due() {
            publisher.publish(revision.replace(revision.get() + 1));
        }
    }
}

pub struct Reading {
    /// Changes whenever more has been read.
    pub revision: Option<u64>,
    pub is_final: bool,
    pub error: Option<Error>,
    /// The button that starts it, while it waits for that.
    pub offer: Option<Html>,
}

/// The second stage. `read` is given what was found, and a way to ask for a redraw.
#[hook]
pub fn use_reading<T, F>(action: &str, found: Option<(Rc<T>, Load)>, read: fn(Rc<T>, Redraw) -> F) -> Reading
where
    T: 'static,
    F: Future<Output = Result<()>> + 'static,
{
    let approved = use_state(|| None);
    let (found, load) = found.map(|(found, load)| (Discovered(found), load)).unzip();
    let cost = load.filter(|load| load.is_costly && *approved != found);
    let loaded = use_task(found.clone().filter(|_| cost.is_none()), |Discovered(found), publisher| async move {
        read(found, Box::new(redrawing(publisher))).await.map(|()| u64::MAX)
    });
    let offer = cost.map(|load| {
        let text = format!(
            "{action} ({} {})",
            if load.access.remote { "downloads" } else { "reads" },
            human::bytes(load.bytes)
        );
        button(&text, "", Callback::from(move |_| approved.set(found.clone())))
    });
    Reading {
        revision: loaded.current().map(|revision| **revision),
        is_final: loaded.is_final,
        error: loaded.error,
        offer,
    }
}

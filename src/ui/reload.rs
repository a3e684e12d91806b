//! Local files and declarations that change while they are open. Under `ndpeek FILE` one is read afresh, and the old
//! view stays until the new file opens. One that the user gave the page can only be refused.

use std::cell::RefCell;
use std::rc::Rc;

use futures::future::join_all;
use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use super::hooks::use_task;
use super::state::{Action, Store};
use crate::engine::jobs::{Describe, Stamp, Supersede};
use crate::engine::{Document, Location};
use crate::source::Address;
use crate::web::{local_files, pool};
use crate::{Error, Result};

/// Polling also works on the network file systems of clusters, which report no changes.
const POLL_MS: u32 = 400;
const LOCAL_POLL_MS: u32 = 1000;
/// A file that never rests, such as a log, is read again after this many polls.
const RESTLESS_POLLS: u32 = 5;
/// A field that stays away for this many quiet polls is gone, rather than not yet written.
const GONE_POLLS: u32 = 12;

/// The URL of a file that `ndpeek FILE` serves along with this page.
pub fn served_url(location: &Location) -> Option<&str> {
    let Location::Url(url) = location else { return None };
    let page = Address::parse(&gloo::utils::window().location().href().ok()?).ok()?;
    (page.is_loopback() && url.starts_with(&format!("{}{}files/", page.origin, page.path))).then_some(url)
}

/// Gives what to tell the user while the page shows something other than what is on disk.
#[hook]
pub fn use_reload(store: &Store) -> Option<String> {
    let latest = use_mut_ref(|| store.clone());
    *latest.borrow_mut() = store.clone();
    let mut served = store.locations();
    use_refusing_changed(store, served.clone());
    served.retain(|location| served_url(location).is_some());
    let notice = use_task(Some(served), |served, publisher| async move {
        let mut watches: Vec<FileWatch> = served.into_iter().map(FileWatch::new).collect();
        let mut published = None;
        while !watches.is_empty() {
            let notices = join_all(watches.iter_mut().map(|watch| watch.poll(&latest))).await;
            let notice = notices.into_iter().flatten().next();
            if notice != published {
                publisher.publish(notice.clone());
                published = notice;
            }
            TimeoutFuture::new(POLL_MS).await;
        }
        Ok(None)
    });
    notice.current().and_then(|notice| (**notice).clone())
}

/// Opening a local file again is what makes the workers hear that it has changed.
#[hook]
fn use_refusing_changed(store: &Store, open: Vec<Location>) {
    let reload = store.on(Action::Reload);
    use_task(Some(open), |open, _| async move {
        let mut counts = vec![0; open.len()];
        while open.iter().any(|location| matches!(location, Location::Local { .. })) {
            TimeoutFuture::new(LOCAL_POLL_MS).await;
            for (location, known) in open.iter().zip(&mut counts) {
                let count = local_files::count_changes(location).await;
                if std::mem::replace(known, count) != count {
                    reload.emit(location.clone());
                }
            }
        }
        Ok(())
    });
}

struct FileWatch {
    location: Location,
    /// The stamp of what the page shows, once it is known.
    shown: Option<Option<String>>,
    latest: Option<String>,
    polls_since_change: u32,
    polls_since_try: u32,
    failure: Option<Error>,
}

impl FileWatch {
    fn new(location: Location) -> Self {
        Self { location, shown: None, latest: None, polls_since_change: 0, polls_since_try: 0, failure: None }
    }

    async fn poll(&mut self, store: &Rc<RefCell<Store>>) -> Option<String> {
        let Ok(stamp) = pool().run(&Stamp(served_url(&self.location)?.to_owned())).await else {
            return Some("ndpeek has stopped serving this page.".to_owned());
        };
        self.polls_since_change = if stamp == self.latest { self.polls_since_change + 1 } else { 0 };
        self.latest = stamp;
        if *self.shown.get_or_insert_with(|| self.latest.clone()) == self.latest {
            self.polls_since_try = 0;
            return None;
        }
        self.polls_since_try += 1;
        let is_due = match self.polls_since_change {
            0 => self.polls_since_try >= RESTLESS_POLLS,
            quiet => quiet == 1 || quiet == GONE_POLLS,
        };
        if is_due {
            self.polls_since_try = 0;
            self.failure = self.reload(store).await.err();
        }
        let name = self.location.name();
        self.failure.as_ref().map(|failure| match self.latest {
            Some(_) => format!("{name} has changed but does not open yet ({failure}). This is how it was."),
            None => format!("{name} has been deleted or moved. This is how it was."),
        })
    }

    async fn reload(&mut self, store: &Rc<RefCell<Store>>) -> Result<()> {
        let store = store.borrow().clone();
        let Some(old) = store.documents().into_iter().find(|open| open.location == self.location) else {
            // It is the declaration. If that is now refused, the refusal is its verdict.
            self.shown = Some(self.latest.clone());
            store.dispatch(Action::Reload(self.location.clone()));
            return Ok(());
        };
        let new = Document { revision: old.revision + 1, ..old.clone() };
        let selected = store.place().filter(|place| place.document == old).map(|place| place.path);
        let opened = match pool().run(&Describe(new.at(selected.unwrap_or_default()))).await {
            Err(error)
                if matches!(error.cause(), Error::NoSuchField { .. }) && self.polls_since_change == GONE_POLLS =>
            {
                Ok(())
            }
            described => described.map(drop),
        };
        if opened.is_ok() {
            self.shown = Some(self.latest.clone());
            store.dispatch(Action::Reload(self.location.clone()));
        }
        let kept = Supersede(if opened.is_ok() { new } else { old });
        for worker in pool().started() {
            pool().run_quietly_on(worker, &kept).await?;
        }
        opened
    }
}

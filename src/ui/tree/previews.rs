//! Thumbnails, ranges and totals for the rows in view, read while the page has nothing better to do.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures::future::abortable;
use futures::lock::Mutex;
use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use crate::Result;
use crate::analysis::browse::{Preview, Thumbnail};
use crate::engine::jobs::{PreviewNode, Row};
use crate::engine::{Location, Place};
use crate::model::{Kind, Outline};
use crate::ui::hooks::when_idle;
use crate::web::pool;

const SMALL_FILE_BYTES: u64 = 256 << 10;
/// Rows that are only passing through the view are not worth a download.
const DOWNLOAD_DELAY_MS: u32 = 500;
const MAX_KEPT: usize = 2000;

/// A row's place, and whether it is a fold.
type Target = (Place, bool);

thread_local! {
    /// Shared by the tree and the list of a group's children.
    static KNOWN: RefCell<HashMap<Target, Rc<Preview>>> = RefCell::default();
    /// Held for each read, so that two lists neither read a row twice nor count each other's downloads.
    static TURN: Rc<Mutex<()>> = Rc::default();
}

pub fn preview(row: &Row) -> Rc<Preview> {
    known(&(row.place.clone(), row.is_fold)).unwrap_or_default()
}

fn known(target: &Target) -> Option<Rc<Preview>> {
    KNOWN.with_borrow(|known| known.get(target).cloned())
}

/// Reads the [`preview`] of each row, the cheapest first, and redraws as they come.
#[hook]
pub fn use_previews(rows: &[(u64, &Row)]) {
    let costed = |(_, row): &(u64, &Row)| {
        let outline = row.outline.as_ref()?.as_ref().ok()?;
        // Groups come after small arrays, since their totals open everything under them; the widest come last.
        let cost = outline.bytes.unwrap_or((64 << 20) / (row.depth as u64 + 1) + outline.len.unwrap_or(0));
        // A remote file may be of a known kind once it is opened.
        let has_more = outline.kind != Kind::Value && (outline.kind != Kind::Opaque || cost <= SMALL_FILE_BYTES);
        has_more.then(|| (cost, (row.place.clone(), row.is_fold)))
    };
    let redraw = use_force_update();
    use_effect_with(rows.iter().filter_map(costed).collect::<Vec<_>>(), |wanted| {
        let wanted = wanted.clone();
        let (work, handle) = abortable(async move {
            let read_all = async || {
                let unread = || wanted.iter().filter(|(_, target)| known(target).is_none());
                if unread().any(|(_, (place, _))| matches!(place.document.location, Location::Url(_))) {
                    TimeoutFuture::new(DOWNLOAD_DELAY_MS).await;
                }
                while let Some((_, target)) = unread().min_by_key(|(cost, _)| *cost) {
                    read(target).await;
                    redraw.force_update();
                }
                // Another list may have read them meanwhile.
                redraw.force_update();
            };
            when_idle(read_all).await;
        });
        wasm_bindgen_futures::spawn_local(async { _ = work.await });
        move || handle.abort()
    });
}

async fn read(target: &Target) {
    let turn = TURN.with(Rc::clone);
    let _turn = turn.lock().await;
    if known(target).is_some() {
        return;
    }
    let (place, is_fold) = target.clone();
    let preview = pool().run(&PreviewNode { place, is_fold }).await;
    let preview = preview.unwrap_or_else(|error| Preview { alarm: error.to_string(), ..Preview::default() });
    KNOWN.with_borrow_mut(|known| {
        if known.len() >= MAX_KEPT {
            known.clear();
        }
        known.insert(target.clone(), Rc::new(preview));
    });
}

/// The row's outline, or the fuller one that its preview has brought.
pub fn outline(row: &Row) -> Option<Result<Outline>> {
    preview(row).outline.clone().map(Ok).or_else(|| row.outline.clone())
}

pub fn remarks(alarm: &str, note: &str) -> Html {
    html! {
        <>
            if !alarm.is_empty() { <span class="alarm" title={alarm.to_owned()}>{ alarm }</span> }
            <span class="remark" title={note.to_owned()}>{ note }</span>
        </>
    }
}

pub fn thumbnail(preview: &Preview) -> Html {
    match &preview.thumbnail {
        Some(Thumbnail::Image(url)) => html! { <img class="thumbnail" alt="" src={url.clone()} /> },
        Some(Thumbnail::Sparkline { line, envelope, marks }) => html! {
            <svg class="thumbnail" aria-hidden="true" viewBox="0 0 100 100" preserveAspectRatio="none">
                <path class="envelope" d={envelope.clone()} /><path d={line.clone()} />
                <path class="marks" d={marks.clone()} />
            </svg>
        },
        None => html! { <span class="thumbnail" /> },
    }
}

//! Two files, or two fields, held against each other. A is the file that the selection is in.

mod changes;
mod detail;
mod setup;
mod tree;

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

pub use self::changes::Ranking;
use self::detail::detail;
pub use self::setup::compare_button;
use self::setup::setup_bar;
use self::tree::MergedTree;
use super::deferred::deferred;
use super::hooks::{Count, Discovered, redrawing, use_reading, use_task};
use super::keys;
use super::pane::Main;
use super::splitter::Splitter;
use super::state::{Action, State, Store, use_store};
use crate::analysis::diff::{Detail, Merged, Tolerance};
use crate::client::PendingArrays;
use crate::engine::jobs::{Comparison, TreeEvent};
use crate::model::FieldPath;
use crate::view::setting::Change;
use crate::web::{pool, prefetch_part};

const DETAIL: Detail = Detail { max_same: 100_000, max_in_a_list: 2000 };

/// A comparison as far as it has come.
#[derive(Clone, PartialEq)]
struct ComparisonStatus {
    store: Store,
    comparison: Comparison,
    merged: Discovered<RefCell<Merged>>,
    /// Of the walk, and of the arrays. They change whenever `merged` does.
    revisions: [Option<u64>; 2],
    is_final: bool,
}

impl ComparisonStatus {
    /// The selection, as a path in the merged tree.
    fn selection(&self) -> FieldPath {
        let top = &self.comparison.places[0].path;
        let path = self.store.place().map(|place| place.path).filter(|path| path.starts_with(top));
        path.map(|path| path.keys()[top.keys().len()..].iter().cloned().collect()).unwrap_or_default()
    }

    /// Of a list that is made from the merged tree.
    fn count(&self, items: usize) -> Count {
        Count { items: items as u64, is_final: self.is_final }
    }

    fn selector<T: 'static>(&self, path: &FieldPath, changes: Vec<Change>) -> Callback<T> {
        let [place, _] = self.comparison.places_of(path);
        self.store.on(move |_| Action::Select(place.clone(), changes.clone()))
    }
}

/// What the link asks to compare, if anything.
pub fn comparison(state: &State) -> Option<Comparison> {
    let documents = [state.document()?, state.documents().into_iter().nth(state.get(&keys::COMPARE)?)?];
    let size = |key| state.get(key).filter(|size: &f64| *size >= 0.0).unwrap_or(0.0);
    Some(Comparison {
        places: [0, 1].map(|side| documents[side].at(state.get(&keys::FIELD.numbered(side)).unwrap_or_default())),
        tolerance: Tolerance { rtol: size(&keys::RTOL), atol: size(&keys::ATOL) },
    })
}

pub fn compare_screen(state: &State, comparison: Comparison, split: u64) -> Html {
    let path = state.place().map_or_else(|| comparison.places[0].path.clone(), |place| place.path);
    let props = CompareProps { comparison, split };
    let screen = deferred!(compare, CompareProps, |props| html! { <Compare ..props /> }, props);
    html! { <Main path={Some(path)}>{ screen }</Main> }
}

#[derive(Clone, PartialEq, Properties)]
struct CompareProps {
    comparison: Comparison,
    split: u64,
}

#[component]
fn Compare(CompareProps { comparison, split }: &CompareProps) -> Html {
    let store = use_store();
    use_effect_with((), |()| prefetch_part("compare"));
    let has_two_sides = comparison.places[0] != comparison.places[1];
    let shared = use_memo(comparison.clone(), |_| (Rc::new(RefCell::new(Merged::default())), RefCell::new(None)));
    let walked = use_task(has_two_sides.then(|| comparison.clone()), |comparison, publisher| {
        let shared = shared.clone();
        let redraw = redrawing(publisher);
        async move {
            let (merged, walked) = &*shared;
            let take_in = |batch: Vec<TreeEvent>| {
                for events in batch {
                    match events {
                        TreeEvent::Entry(entry) | TreeEvent::Pending(entry, _) => merged.borrow_mut().put(entry),
                        TreeEvent::Rows(path, rows) => merged.borrow_mut().put_rows(&path, rows),
                    }
                }
                redraw();
                Ok(())
            };
            let pending = comparison.walk(&pool(), DETAIL, take_in).await?;
            walked.replace(Some((pending.load(), Rc::new((comparison, pending, merged.clone())))));
            Ok(u64::MAX)
        }
    });
    let pending = shared.1.borrow().clone().map(|(load, pending)| (pending, load));
    let reading = use_reading(
        "Compare the arrays",
        pending,
        |found: Rc<(Comparison, PendingArrays, Rc<RefCell<Merged>>)>, redraw| async move {
            let (comparison, pending, merged) = &*found;
            let on_settled = |entry| {
                merged.borrow_mut().put(entry);
                redraw();
            };
            comparison.settle(&pool(), pending, &on_settled).await
        },
    );

    let revisions = [walked.current().map(|revision| **revision), reading.revision];
    let status = ComparisonStatus {
        store,
        comparison: comparison.clone(),
        merged: Discovered(shared.0.clone()),
        revisions,
        is_final: reading.is_final,
    };
    let status = use_until_walked(status, walked.is_final);
    let error = walked.error.or(reading.error);
    html! {
        <>
            { setup_bar(&status.store, comparison) }
            if let Some(error) = error {
                <div class="alert" role="alert">{ error.to_string() }</div>
            } else if has_two_sides {
                <div class="panes compared" style={format!("--split: {split}%")}>
                    <MergedTree status={status.clone()} />
                    <Splitter split={*split} />
                    <div class="pane">{ detail(&status, reading.offer) }</div>
                </div>
            } else {
                <p class="note">{ "Drop a second file on Compare, add one above, or name two fields of this file." }</p>
            }
        </>
    }
}

/// While a rewritten file is walked, the last tree stays, and so does the user's place in each list of it.
#[hook]
fn use_until_walked(status: ComparisonStatus, is_walked: bool) -> ComparisonStatus {
    let last = use_mut_ref(|| None::<ComparisonStatus>);
    if is_walked {
        last.replace(Some(status.clone()));
        return status;
    }
    let is_same_question = |last: &ComparisonStatus| {
        let [old, new] = [&last.comparison, &status.comparison];
        old.tolerance == new.tolerance && old.places.iter().zip(&new.places).all(|(old, new)| old.is_same_field(new))
    };
    match last.borrow().clone().filter(is_same_question) {
        Some(last) => ComparisonStatus { merged: last.merged, revisions: last.revisions, is_final: false, ..status },
        None => status,
    }
}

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
use super::hooks::{Count, Found, redrawing, use_reading, use_task};
use super::keys;
use super::pane::Main;
use super::setting::Change;
use super::splitter::Splitter;
use super::state::{Action, State, Store, use_store};
use crate::analysis::diff::{Detail, Merged, Tolerance};
use crate::client::Backlog;
use crate::engine::jobs::{Comparison, News};
use crate::model::FieldPath;
use crate::web::{pool, prefetch_part};

const DETAIL: Detail = Detail { most_same: 100_000, most_in_a_list: 2000 };

/// A comparison as far as it has come.
#[derive(Clone, PartialEq)]
struct Standing {
    store: Store,
    comparison: Comparison,
    merged: Found<RefCell<Merged>>,
    /// Of the walk, and of the arrays. They change whenever `merged` does.
    editions: [Option<u64>; 2],
    is_final: bool,
}

impl Standing {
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
        let (shared, redraw) = (shared.clone(), redrawing(publisher));
        async move {
            let (merged, walked) = &*shared;
            let take_in = |batch: Vec<News>| {
                for news in batch {
                    match news {
                        News::Entry(entry) | News::Pending(entry, _) => merged.borrow_mut().put(entry),
                        News::Rows(path, rows) => merged.borrow_mut().put_rows(&path, rows),
                    }
                }
                redraw();
                Ok(())
            };
            let backlog = comparison.walk(&pool(), DETAIL, take_in).await?;
            walked.replace(Some((backlog.load(), Rc::new((comparison, backlog, merged.clone())))));
            Ok(u64::MAX)
        }
    });
    let backlog = shared.1.borrow().clone().map(|(load, backlog)| (backlog, load));
    let reading = use_reading(
        "Compare the arrays",
        backlog,
        |found: Rc<(Comparison, Backlog, Rc<RefCell<Merged>>)>, redraw| async move {
            let (comparison, backlog, merged) = &*found;
            let on_settled = |entry| {
                merged.borrow_mut().put(entry);
                redraw();
            };
            comparison.settle(&pool(), backlog, &on_settled).await
        },
    );

    let editions = [walked.current().map(|edition| **edition), reading.edition];
    let standing = Standing {
        store,
        comparison: comparison.clone(),
        merged: Found(shared.0.clone()),
        editions,
        is_final: reading.is_final,
    };
    let standing = use_until_walked(standing, walked.is_final);
    let error = walked.error.or(reading.error);
    html! {
        <>
            { setup_bar(&standing.store, comparison) }
            if let Some(error) = error {
                <div class="alert" role="alert">{ error.to_string() }</div>
            } else if has_two_sides {
                <div class="panes compared" style={format!("--split: {split}%")}>
                    <MergedTree standing={standing.clone()} />
                    <Splitter split={*split} />
                    <div class="pane">{ detail(&standing, reading.offer) }</div>
                </div>
            } else {
                <p class="note">{ "Drop a second file on Compare, add one above, or name two fields of this file." }</p>
            }
        </>
    }
}

/// While a rewritten file is walked, the last tree stays, and so does the user's place in each list of it.
#[hook]
fn use_until_walked(standing: Standing, is_walked: bool) -> Standing {
    let last = use_mut_ref(|| None::<Standing>);
    if is_walked {
        last.replace(Some(standing.clone()));
        return standing;
    }
    let is_same_question = |last: &Standing| {
        let [old, new] = [&last.comparison, &standing.comparison];
        old.tolerance == new.tolerance && old.places.iter().zip(&new.places).all(|(old, new)| old.is_same_field(new))
    };
    match last.borrow().clone().filter(is_same_question) {
        Some(last) => Standing { merged: last.merged, editions: last.editions, is_final: false, ..standing },
        None => standing,
    }
}

//! The tree of every open file, and the search through it. Only the rows in view are fetched and drawn.

pub mod branches;
pub mod listing;
mod moves;
pub mod previews;
mod row;

use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use self::listing::{LoadedRows, use_listing};
use self::moves::{Position, TreeNavigator};
use self::previews::use_previews;
use self::row::{ROW_HEIGHT, RowContext, found_in, row_id, tree_row};
use super::controls::{input_value, toggle};
use super::hooks::{use_event, use_revealing};
use super::keys;
use super::names::SharedParts;
use super::shortcuts::use_shortcuts;
use super::state::use_store;
use crate::engine::jobs::{Listing, Row};
use crate::human;

#[component]
pub fn Tree() -> Html {
    let store = use_store();
    let scroller = use_node_ref();
    let search_box = use_node_ref();
    let text = store.get(&keys::SEARCH).unwrap_or_default();
    let is_search = !text.trim().is_empty();
    let opening = branches::opening(&store);
    let folds_names = opening.folds_names;
    let listing = match is_search {
        true => Listing::Search(store.documents(), text.trim().to_owned()),
        false => Listing::Tree(store.documents(), opening),
    };
    let listed = use_listing(listing, &scroller, ROW_HEIGHT, 0.0);
    use_previews(&listed.visible());
    // Without its revision, since a file that is read afresh moves neither the cursor nor the view.
    let selection = store.place().map(|place| (place.document.location, place.path));
    let position = use_memo((text.clone(), folds_names), |_| Position::default());
    use_memo(selection.clone(), |_| position.follow(store.place().as_ref()));
    let mover =
        TreeNavigator { store: store.clone(), listed: listed.clone(), is_search, position, redraw: use_force_update() };
    use_following(&mover, &text, (selection, text.clone(), folds_names));

    let search = store.setter(|text: String| [keys::SEARCH.to((!text.is_empty()).then_some(text))]);
    use_shortcuts({
        let search_box = search_box.clone();
        move |key| {
            key == "/"
                && focus(&search_box)
                && search_box.cast().map(|input: HtmlInputElement| input.select()).is_some()
        }
    });
    use_event(&scroller, "keydown", {
        let mover = mover.clone();
        let search = search.clone();
        move |event: KeyboardEvent| match event.key().as_str() {
            "Escape" => search.emit(String::new()),
            key if !event.alt_key() && mover.press(key).is_some() => event.prevent_default(),
            _ => {}
        }
    });
    use_event(&search_box, "keydown", {
        let mover = mover.clone();
        let search = search.clone();
        let scroller = scroller.clone();
        move |event: KeyboardEvent| {
            match event.key().as_str() {
                _ if event.is_composing() => return,
                "Escape" => search.emit(String::new()),
                "Enter" | "ArrowDown" if is_search => mover.go_to(0),
                "ArrowDown" => {}
                _ => return,
            }
            event.prevent_default();
            focus(&scroller);
        }
    });

    let active = mover.active().filter(|number| listed.scroll.visible().contains(number));
    let visible = listed.visible();
    let context = RowContext {
        store: &store,
        is_search,
        names: SharedParts::of(&mut visible.iter().map(|(_, row)| row.name.clone())),
        parents: SharedParts::of(&mut visible.iter().filter(|_| is_search).map(|(_, row)| found_in(&store, row))),
    };
    let draw = |number: u64, row: &Row| {
        let mover = mover.clone();
        let on_click = Callback::from(move |click| mover.click(number, click));
        tree_row(&context, number, row, active == Some(number), on_click)
    };
    let fold_names = store.setter(|folds: bool| [keys::FOLD_NAMES.to((!folds).then_some(false))]);
    let has_folds = !folds_names || listed.rows.has_folds;
    html! {
        <nav class="sidebar" aria-label="Fields">
            <div class="finder">
                <input
                    ref={search_box} type="search" aria-label="Search fields" placeholder="Search names, dtypes, shapes   /"
                    spellcheck="false" autocomplete="off" value={text} oninput={search.reform(input_value)}
                />
                <span role="status">{ is_search.then(|| status(&listed)) }</span>
                if has_folds && !is_search { { toggle("Fold names", folds_names, fold_names) } }
            </div>
            if let Some(error) = &listed.loaded.error { <p class="note">{ error.to_string() }</p> }
            <div
                ref={scroller} class="scroller tree" role={(listed.rows.count > 0).then_some("tree")} aria-label="Fields"
                aria-busy={listed.loaded.is_stale.to_string()} tabindex="0" aria-activedescendant={active.map(row_id)}
            >
                { listed.window(&draw) }
            </div>
        </nav>
    }
}

/// Brings the selection into view whenever `subject` changes, and a new search to its top.
#[hook]
fn use_following<S: PartialEq + 'static>(mover: &TreeNavigator, search: &str, subject: S) {
    let LoadedRows { loaded, scroll, .. } = mover.listed.clone();
    use_effect_with(search.to_owned(), {
        let scroll = scroll.clone();
        move |_| scroll.move_to(0.0)
    });
    // A key that is held may have gone far ahead of the selection, and the view stays with the key.
    use_revealing(&scroll, subject, loaded.current().and_then(|rows| rows.selected).filter(|_| !mover.is_moving()));
    let mover = mover.clone();
    use_effect(move || mover.arrive());
}

fn focus(node: &NodeRef) -> bool {
    node.cast::<HtmlElement>().is_some_and(|element| element.focus().is_ok())
}

fn status(LoadedRows { loaded, rows, .. }: &LoadedRows) -> String {
    match (human::count(rows.count), rows.is_partial) {
        _ if loaded.is_stale => String::new(),
        (count, true) if loaded.is_final => format!("{count} found; not all searched"),
        (count, true) => format!("{count} so far"),
        (count, false) => format!("{count} found"),
    }
}

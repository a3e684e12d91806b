//! The tree of every open file. Only the rows in view are fetched and drawn.

mod forest;
mod row;

use std::rc::Rc;

use futures::future::join_all;
use yew::prelude::*;

use self::forest::{Forest, Row};
use self::row::{ROW_HEIGHT, row_id, tree_row};
use super::hooks::{Direction, Scroll, use_event, use_scroll, use_task};
use super::state::{Store, use_store};

#[component]
pub fn Tree() -> Html {
    let (store, scroller, redraw) = (use_store(), use_node_ref(), use_force_update());
    let forest = use_memo((), |()| Forest::new(Callback::from(move |()| redraw.force_update())));
    let (documents, selection) = (store.documents(), store.place());
    let layout = forest.layout(&documents);
    let scroll = use_scroll(&scroller, Direction::Down, layout.count(), ROW_HEIGHT, 0.0);
    let rows: Vec<Row> = scroll.visible().filter_map(|number| forest.row(&layout, number)).collect();

    use_task(Some(documents), |documents, _| {
        let forest = forest.clone();
        async move { Ok(join_all(documents.iter().map(|document| forest.load_root(document))).await) }
    });
    use_task(Some(forest.missing_pages(&layout, scroll.visible())), |pages, _| {
        let forest = forest.clone();
        async move { Ok(join_all(pages.iter().map(|page| forest.load_page(page))).await) }
    });
    let revealed = use_task(selection.clone(), |place, _| {
        let forest = forest.clone();
        async move { forest.reveal(&place).await }
    });
    let selected = selection.as_ref().and_then(|place| forest.number_of(&layout, place));
    use_effect_with((selection.clone(), revealed.is_final, scroll.view > 0.0), {
        let scroll = scroll.clone();
        move |_| selected.into_iter().for_each(|number| scroll.reveal(number))
    });
    use_event(&scroller, "keydown", {
        let (store, forest, scroll) = (store.clone(), forest.clone(), scroll.clone());
        move |event: KeyboardEvent| {
            if !event.alt_key() && press(&event.key(), &store, &forest, &scroll, selected.unwrap_or(0)).is_some() {
                event.prevent_default();
            }
        }
    });

    let active = selected.filter(|number| scroll.visible().contains(number)).map(row_id);
    html! {
        <nav class="sidebar" aria-label="Fields">
            <div ref={scroller} class="scroller tree" role="tree" aria-label="Fields" tabindex="0" aria-activedescendant={active}>
                <div class="extent" style={format!("height: {}px", scroll.extent())}>
                    <div class="window" style={format!("height: {}px", scroll.view.min(scroll.extent()))}>
                        <div style={format!("margin-top: -{}px", scroll.shift())}>
                            { for rows.iter().map(|row| tree_row(&store, &forest, row, Some(row.number) == selected)) }
                        </div>
                    </div>
                </div>
            </div>
        </nav>
    }
}

/// `None` for a key that means nothing here.
fn press(key: &str, store: &Store, forest: &Rc<Forest>, scroll: &Scroll, number: u64) -> Option<()> {
    let layout = forest.layout(&store.documents());
    let row = forest.row(&layout, number)?;
    if matches!((key, row.is_open), ("ArrowRight", false) | ("ArrowLeft", true) | ("Enter" | " ", _)) {
        forest.toggle(&row);
        return Some(());
    }
    let target = match key {
        "ArrowLeft" => forest.number_of(&layout, &row.place?.parent()?)?,
        "ArrowDown" | "ArrowRight" => number + 1,
        "ArrowUp" => number.saturating_sub(1),
        "PageDown" => number + scroll.page(),
        "PageUp" => number.saturating_sub(scroll.page()),
        "Home" => 0,
        "End" => u64::MAX,
        _ => return None,
    };
    let (store, forest, target) = (store.clone(), forest.clone(), target.min(layout.count() - 1));
    wasm_bindgen_futures::spawn_local(async move {
        join_all(forest.missing_pages(&layout, target..target + 1).iter().map(|page| forest.load_page(page))).await;
        forest.row(&layout, target).and_then(|row| row.place).into_iter().for_each(|place| store.select(place));
    });
    Some(())
}

//! The cells with the largest or the smallest values, with their labels.

use std::rc::Rc;

use yew::prelude::*;

use super::categories::bar_cell;
use super::{View, of_array};
use crate::analysis::Ranked;
use crate::client::prepare;
use crate::engine::jobs::FindTop;
use crate::model::Selector;
use crate::ui::array::{Scene, label_box};
use crate::ui::controls::{alert, choose, link};
use crate::ui::figure::use_figure;
use crate::ui::hooks::use_task;
use crate::ui::keys;
use crate::view::plot::{Bar, Bars, IndexAxis, TOP_COUNT};
use crate::view::presets::{nearest, nearest_to};
use crate::web::pool;

pub const VIEW: View = of_array!(Top, controls, |scene| {
    scene.gate("Find them").unwrap_or_else(|| html! { <TopCells scene={scene.clone()} /> })
});

/// For a search of the nearest rows: the way to search from another.
fn searcher(scene: &Scene) -> Option<Callback<u64>> {
    let matrix = nearest_to(&scene.framing.derivation.expr).filter(|_| scene.axes.len() == 1)?.0.clone();
    Some(scene.store.setter(move |row| [keys::EXPR.to(nearest(&matrix, row).to_string())]))
}

fn controls(scene: &Scene) -> Html {
    let search = searcher(scene).and_then(|go| {
        let length = scene.framing.info.shape[0];
        let row = Selector::Index(nearest_to(&scene.framing.derivation.expr)?.1).resolve(length).ok()?;
        let text = IndexAxis { span: row, ..scene.axes[0].clone() }.text(0);
        Some(html! { <><span class="aside">{ "Nearest to" }</span>{ label_box("Label or row", &text, scene.axes[0].clone(), length, go) }</> })
    });
    html! { <>{ search.unwrap_or_default() }{ choose(&scene.store, "Which cells", keys::TOP, scene.store.get(&keys::TOP).unwrap_or_default()) }</> }
}

#[derive(PartialEq, Properties)]
struct TopCellsProps {
    scene: Scene,
}

#[component]
fn TopCells(TopCellsProps { scene }: &TopCellsProps) -> Html {
    let framing = &scene.framing;
    let job =
        FindTop { subject: scene.subject(), order: scene.store.get(&keys::TOP).unwrap_or_default(), count: TOP_COUNT };
    let found = use_task(Some(job), |job, _| async move {
        prepare(&pool(), &job.subject).await?;
        pool().run(&job).await
    });
    let bars = found.ready().map(|top| Rc::new(Bars::of_top(top, framing, &scene.axes)));
    use_figure(bars.clone().map(|bars| ("", bars as _)));
    let Some((top, bars)) = found.ready().zip(bars) else {
        let error = found.error.filter(|_| scene.layers.error().is_none());
        return html! { <div class="spacer">{ error.map(|error| alert(&scene.place, &error)) }</div> };
    };
    let row = |((Ranked { value, index }, Bar { name, text, .. }), shares): ((&Ranked, &Bar), (f64, f64))| {
        let place = framing.name_of(index);
        let index = framing.index_of(index);
        let own = framing.clone();
        let go = match searcher(scene) {
            Some(search) => search.reform(move |_| index[0]),
            None => scene.store.setter(move |_| own.go_to(&index)),
        };
        html! {
            <tr>
                <th scope="row">{ link(name, go) }</th>
                <td class="aside">{ (place != *name).then_some(place) }</td>
                <td title={value.to_string()}>{ text }</td>
                { bar_cell(shares) }
            </tr>
        }
    };
    html! {
        <div class="categories" tabindex="0" role="group" aria-label="Top cells">
            <table><tbody>{ for top.iter().zip(&bars.0).zip(bars.shares()).map(row) }</tbody></table>
        </div>
    }
}

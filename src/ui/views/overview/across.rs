//! One figure of the same field in each layer.

use yew::prelude::*;

use super::short_name;
use crate::analysis::overview::{ArrayRow, Family};
use crate::analysis::sorted_by;
use crate::engine::Place;
use crate::ui::controls::{choose, select};
use crate::ui::keys;
use crate::ui::plot::SeriesView;
use crate::ui::state::{Action, Store};
use crate::view::plot::{PointSeries, SeriesPlot};
use crate::view::setting::Choice;

/// More lines than this cannot be told apart.
const MAX_FAMILIES: usize = 6;
const MAX_OFFERED: usize = 200;
const MAX_POINTS: usize = 5000;
const LARGEST: &str = "largest";
const EVERY: &str = "all";

pub fn across_layers(store: &Store, top: &Place, rows: &[ArrayRow], families: &[Family]) -> Html {
    let name_of = |family: &Family| short_name(top, &family.pattern.parse().unwrap_or_default());
    let mut options = Vec::from_iter((!families.is_empty()).then(|| (LARGEST.to_owned(), "Largest fields".to_owned())));
    options.push((EVERY.to_owned(), "Every array".to_owned()));
    options.extend(families.iter().take(MAX_OFFERED).map(|family| (family.pattern.clone(), name_of(family))));
    let chosen = store.get(&keys::FAMILY).filter(|chosen| options.iter().any(|(word, _)| word == chosen));
    let chosen = chosen.unwrap_or_else(|| options[0].0.clone());
    let measure = store.get(&keys::MEASURE).unwrap_or_default();

    let series = |name: String, numbers: &mut dyn Iterator<Item = usize>| {
        let point =
            |row: &ArrayRow| (short_name(top, &row.path), measure.number(row).unwrap_or(f64::NAN), row.path.clone());
        PointSeries { name, points: numbers.take(MAX_POINTS).map(|number| point(&rows[number])).collect() }
    };
    let bytes = |number: usize| -families[number].rows.iter().map(|row| rows[*row].bytes() as f64).sum::<f64>();
    let largest = sorted_by(0..families.len(), &bytes).into_iter().map(|number| &families[number]);
    let shown = largest.filter(|family| chosen == LARGEST || chosen == family.pattern).take(MAX_FAMILIES);
    let (series, axis): (Vec<PointSeries>, _) = match chosen == EVERY {
        true => (vec![series(String::new(), &mut (0..rows.len()))], "array"),
        false => (shown.map(|family| series(name_of(family), &mut family.rows.iter().copied())).collect(), "layer"),
    };
    let is_cut = series.iter().any(|series| series.points.len() == MAX_POINTS);
    let scale = store.get(&keys::SCALE).unwrap_or_default();
    let document = top.document.clone();
    let on_pick = store.on(move |path| Action::Select(document.at(path), Vec::new()));
    html! {
        <>
            <div class="toolbar">
                { choose(store, "Statistic to plot", keys::MEASURE, measure) }
                <span class="aside">{ "across" }</span>
                { select("Arrays to plot", &options, &chosen, store.setter(|word: String| [keys::FAMILY.to(word)])) }
                { choose(store, "Scale", keys::SCALE, scale) }
                if is_cut { <span class="aside">{ format!("the first {MAX_POINTS}") }</span> }
            </div>
            <SeriesView plot={SeriesPlot { series, names: [axis, Choice::name(measure)], scale }} {on_pick} />
        </>
    }
}

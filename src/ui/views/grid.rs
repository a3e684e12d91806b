//! Exact values, in a grid over the whole slice.

mod selection;

use std::ops::Range;

use web_sys::Element;
use yew::prelude::*;

use self::selection::Selection;
use super::{View, of_array};
use crate::engine::jobs::ReadCells;
use crate::model::{Cells, DType, Region, Slice, Value};
use crate::ui::array::Scene;
use crate::ui::controls::{alert, button, checked_box};
use crate::ui::hooks::{Direction, use_event, use_scroll, use_task};
use crate::ui::keys;
use crate::view::AxisRole;
use crate::view::plot::IndexAxis;
use crate::web::pool;
use crate::{Error, Result};

/// These are also in `www/css/array.css`.
const ROW_HEIGHT: f64 = 22.0;
const CHARACTER_WIDTH: f64 = 7.3;
const CELL_PADDING: f64 = 18.0;
/// Cells are fetched in blocks of this many columns and rows, so that a small scroll needs no new ones.
const BLOCK: [u64; 2] = [8, 32];
const MAX_CELL_LENGTH: usize = 300;

pub const VIEW: View = of_array!(Values, |_| Html::default(), |scene| html! { <Grid scene={scene.clone()} /> });

#[derive(PartialEq, Properties)]
struct GridProps {
    scene: Scene,
}

/// A box of the grid's cells. Pairs are (column, row).
struct FetchedCells {
    ranges: [Range<u64>; 2],
    dtype: DType,
    cells: Cells,
}

impl FetchedCells {
    fn job(scene: &Scene, [columns, rows]: [Range<u64>; 2]) -> ReadCells {
        let framing = &scene.framing;
        let present = [(AxisRole::Rows, rows), (AxisRole::Columns, columns)]
            .into_iter()
            .filter(|(role, _)| framing.axis(*role).is_some());
        ReadCells(scene.subject().within(Slice::from(&Region(present.map(|(_, range)| range).collect()))))
    }

    async fn read(job: ReadCells, ranges: [Range<u64>; 2]) -> Result<Self> {
        let (dtype, cells) = pool().run(&job).await?;
        Ok(Self { ranges, dtype, cells })
    }

    fn value(&self, [column, row]: [u64; 2]) -> Option<Value> {
        let [columns, rows] = &self.ranges;
        let at = || (row - rows.start) * (columns.end - columns.start) + column - columns.start;
        (columns.contains(&column) && rows.contains(&row)).then(|| self.cells.value(&self.dtype, at() as usize))
    }
}

#[component]
fn Grid(GridProps { scene }: &GridProps) -> Html {
    let store = &scene.store;
    let framing = &scene.framing;
    let scroller = use_node_ref();
    let axes = [AxisRole::Columns, AxisRole::Rows].map(|role| scene.axis(role));
    let counts = [0, 1].map(|side| axes[side].as_ref().map_or(1, |axis| axis.span.count));
    let heading = |side: usize, position: u64| {
        axes[side].as_ref().map(|axis: &IndexAxis| axis.text(position)).unwrap_or_default()
    };
    let pixels = |characters: usize| (characters as f64 * CHARACTER_WIDTH + CELL_PADDING).ceil();
    let is_labelled = axes[1].as_ref().is_some_and(|axis| axis.labels.is_some());
    let gutter = pixels(if is_labelled { 20 } else { heading(1, counts[1] - 1).len().max(heading(1, 0).len()).max(2) });
    let width = pixels(characters(&framing.dtype(), counts[0]));
    let across = use_scroll(&scroller, Direction::Across, counts[0].into(), width, gutter);
    let down = use_scroll(&scroller, Direction::Down, counts[1].into(), ROW_HEIGHT, ROW_HEIGHT);

    let visible = [across.visible(), down.visible()];
    let ranges = [0, 1].map(|side| {
        visible[side].start / BLOCK[side] * BLOCK[side]
            ..(visible[side].end + 1).next_multiple_of(BLOCK[side]).min(counts[side])
    });
    let job = FetchedCells::job(scene, ranges.clone());
    let expression = job.0.expr.clone();
    let fetched = use_task(
        (down.view > 0.0).then_some((job, ranges, expression.clone())),
        |(job, ranges, expression), _| async move { Ok((expression, FetchedCells::read(job, ranges).await?)) },
    );
    let cells = fetched.latest.as_ref().filter(|fetched| fetched.0 == expression).map(|fetched| &fetched.1);

    let selection = Selection::of(scene, counts);
    use_effect_with((selection.head(), down.view > 0.0), {
        let scrolls = [across.clone(), down.clone()];
        move |(head, _)| head.iter().flatten().zip(&scrolls).for_each(|(at, scroll)| scroll.reveal(*at))
    });
    let refusal = use_state(|| None::<Error>);
    let copied = selection.clone();
    let copy = {
        let refusal = refusal.setter();
        Callback::from(move |()| copied.copy(refusal.clone()))
    };
    use_event(&scroller, "keydown pointerdown pointerover", {
        let selection = selection.clone();
        let copy = copy.clone();
        let page = down.page();
        move |event: Event| {
            selection.handle(
                &event,
                event.target_dyn_into::<Element>().and_then(|target| cell_of(&target)),
                page,
                &copy,
            )
        }
    });
    let go = {
        let scene = scene.clone();
        Callback::from(move |text: String| {
            typed_index(&scene, &text).map(|index| scene.store.set(scene.framing.go_to(&index)))
        })
    };

    let cell = |place: [u64; 2]| {
        let value = cells.and_then(|cells| cells.value(place));
        let is_odd = value.as_ref().and_then(Value::as_f64).is_some_and(|number| !number.is_finite());
        let text = value.map(|value| value.abbreviated(MAX_CELL_LENGTH).to_string());
        html! {
            <div
                role="gridcell" class={classes!(is_odd.then_some("alarming"))} aria-selected={selection.contains(place).to_string()}
                data-cell={format!("{},{}", place[1], place[0])}
            >{ text }</div>
        }
    };
    let line = |name: String, cells: Html| html! { <div role="row"><div role="rowheader">if name.is_empty() { <span class="unseen">{ "Index" }</span> } else { { name } }</div>{ cells }</div> };
    let focused = selection
        .head()
        .and_then(|head| cells?.value(head))
        .map(|value| value.abbreviated(10 * MAX_CELL_LENGTH).to_string());
    let heads = visible[0].clone().map(|column| html! { <div role="columnheader">{ heading(0, column) }</div> });
    let row = |row| line(heading(1, row), visible[0].clone().map(|column| cell([column, row])).collect());
    let lines = std::iter::once(line(String::new(), heads.collect())).chain(visible[1].clone().map(row)).collect();
    let index = store.get(&keys::CELL).map(|index| format!("{index:?}")).unwrap_or_default();
    html! {
        <>
            <div class="toolbar">
                if !framing.roles.is_empty() { <span class="aside">{ "Go to" }</span>{ checked_box("label", "Go to index", &index, go) } }
                { button("Copy", "Copy the selected cells, or all of them", copy.reform(|_| ())) }
                if let Some(refusal) = &*refusal { <span class="refusal" role="alert">{ refusal.to_string() }</span> }
                <output class="focused">{ focused }</output>
            </div>
            { fetched.error.as_ref().filter(|_| scene.layers.error().is_none()).map(|error| alert(&scene.place, error)) }
            <div
                ref={scroller} class={classes!("scroller", "grid", (!framing.info.has_numbers()).then_some("words"))}
                role="grid" aria-label="Values" tabindex="0" style={format!("--cell: {width}px; --gutter: {gutter}px")}
            >
                { down.frame(Some(&across), lines) }
            </div>
        </>
    }
}

fn cell_of(element: &Element) -> Option<[u64; 2]> {
    let place = element.get_attribute("data-cell")?;
    let (row, column) = place.split_once(',')?;
    Some([column.parse().ok()?, row.parse().ok()?])
}

fn typed_index(scene: &Scene, text: &str) -> Result<Vec<u64>> {
    let spans = text.parse::<Slice>()?.resolve(&scene.framing.info.shape)?;
    let is_cell = spans.iter().all(|span| span.count > 0);
    is_cell
        .then(|| spans.iter().map(|span| span.start).collect())
        .ok_or_else(|| Error::Request("that is outside the array".to_owned()))
}

/// Room for the longest number of `dtype`. Text gets more when there are few columns.
fn characters(dtype: &DType, columns: u64) -> usize {
    let float = |size: usize| match size {
        5.. => 24,
        4 => 15,
        _ => 10,
    };
    let text = if columns == 1 { 100 } else { 24 };
    match dtype {
        DType::Bool => 5,
        DType::Int(int) => int.range().end().to_string().len() + 1,
        DType::Float(own) => float(own.size()),
        DType::Complex(own) => 2 * float(own.size()) + 3,
        DType::DateTime(unit) => unit.date_text(0).len().max(4) + 1,
        DType::Duration(_) => 33,
        DType::Unicode(units) => (*units + 2).min(text),
        _ => text,
    }
    .max(columns.to_string().len())
}

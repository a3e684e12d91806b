//! Taking the selection away: "Export" and "Copy as Python".

mod python;

use std::cell::RefCell;

use yew::prelude::*;

use self::python::CopyAsPython;
use super::array::{AxisRole, Scene};
use super::controls::{alert, assign, button, toggle};
use super::deferred::deferred;
use super::dialog::Dialog;
use super::hooks::use_task;
use super::state::use_store;
use super::views::{Selected, ViewProps, table_query};
use crate::analysis::table::Query;
use crate::analysis::{ArrayInfo, Expression};
use crate::engine::jobs::{Description, Export};
use crate::export::{Colours, Format, file_name};
use crate::human;
use crate::model::{DType, Kind, Slice};
use crate::web::{download, prefetch_part};

/// What the array view shows at this moment.
#[derive(Clone, Default)]
struct InView {
    /// Empty if it takes every cell.
    slice: Slice,
    /// Unless the view is of more than one picture.
    picture: Option<(Expression, Colours)>,
}

thread_local! {
    // It is read only on a click, so it is no state: the buttons need not be drawn again with each step of a slider.
    static IN_VIEW: RefCell<InView> = RefCell::default();
}

/// Keeps the buttons told of what an array view shows.
#[hook]
pub fn use_in_view(scene: &Scene) {
    let framing = &scene.framing;
    let mut expression = scene.framing.expression();
    let is_one_picture = framing.shown().len() - usize::from(framing.axis(AxisRole::Channels).is_some()) <= 2;
    if is_one_picture && framing.shown().len() == 3 {
        // Channels go last, where an export looks for them first.
        expression.axes = if expression.axes.is_empty() { vec![0, 1, 2] } else { expression.axes };
        expression.axes.rotate_left(1);
    }
    let colours = scene.colouring.as_ref().filter(|_| is_one_picture).map(|colouring| Colours {
        map: Some(colouring.map),
        scale: colouring.scale,
        range: Some(colouring.range),
    });
    let in_view = InView { slice: expression.slice.clone(), picture: colours.map(|colours| (expression, colours)) };
    use_effect(move || {
        IN_VIEW.set(in_view);
        || drop(IN_VIEW.take())
    });
}

pub fn actions(selected: Selected) -> Html {
    html! {
        <>
            <CopyAsPython place={selected.place.clone()} />
            if selected.description.outline.kind != Kind::Opaque { <ExportButton {selected} /> }
        </>
    }
}

#[component]
fn ExportButton(ViewProps { selected }: &ViewProps) -> Html {
    let is_open = use_state(|| false);
    html! {
        <>
            { button("Export", "Save this in another format", assign(&is_open, true)) }
            if *is_open { { dialog(ExportDialogProps { selected: selected.clone(), close: assign(&is_open, false) }) } }
        </>
    }
}

fn dialog(props: ExportDialogProps) -> Html {
    deferred!(export, ExportDialogProps, |props| html! { <ExportDialog ..props /> }, props)
}

#[derive(Clone, PartialEq, Properties)]
struct ExportDialogProps {
    selected: Selected,
    close: Callback<()>,
}

/// Closing it cancels the export.
#[component]
fn ExportDialog(ExportDialogProps { selected: Selected { place, description }, close }: &ExportDialogProps) -> Html {
    let store = use_store();
    let takes_part = use_state(|| true);
    let chosen = use_state(|| None::<Export>);
    use_effect_with((), |()| prefetch_part("export"));
    let written = use_task((*chosen).clone(), |job, size| {
        let name = file_name(&place.document.location.name(), &place.path, job.format);
        let close = close.clone();
        async move { download::save(&job, &name, &|bytes| size.publish(bytes)).await.inspect(|_| close.emit(())) }
    });

    let InView { slice, picture } = IN_VIEW.with_borrow(Clone::clone);
    let query = Some(table_query(&store)).filter(|query| description.has_rows && *query != Query::default());
    let (scopes, query) = match query {
        _ if !slice.0.is_empty() => (Some((format!("The slice in view, [{slice}]"), "The whole array")), None),
        Some(query) => (Some(("The rows as sorted and filtered".to_owned(), "The whole table")), Some(query)),
        None => (None, None),
    };
    let (slice, query) = if *takes_part { (slice, query) } else { Default::default() };
    let offer = |format: Format| {
        let data = (Expression { slice: slice.clone(), ..Expression::default() }, Colours::default());
        let (expression, colours) = if format == Format::Png { picture.clone()? } else { data };
        let purpose = purpose(format, description, &expression.slice, query.is_some())?;
        let job = Export { subject: place.through(expression), query: query.clone(), format, colours };
        Some(html! {
            <button type="button" onclick={assign(&chosen, Some(job))}>
                <code>{ format!(".{}", format.extension()) }</code>{ " " }<span>{ purpose }</span>
            </button>
        })
    };
    let is_remote_with_checksum = |array: &ArrayInfo| array.profile.access.remote && array.has_checksum;
    let is_unverified = !slice.0.is_empty() && description.array.as_ref().is_some_and(is_remote_with_checksum);
    let is_saving = chosen.is_some() && written.error.is_none();
    let size = human::bytes(written.current().map_or(0, |size| **size));
    let footer = html! { <span role="status">if is_saving { { format!("Writing, {size} so far") } }</span> };
    html! {
        <Dialog class="export" title="Export" {footer} closing_text={if is_saving { "Cancel" } else { "Close" }} on_close={close.reform(drop)}>
            if let Some((part, whole)) = scopes {
                <div class="actions">
                    { toggle(&part, *takes_part, assign(&takes_part, true)) }
                    { toggle(whole, !*takes_part, assign(&takes_part, false)) }
                </div>
            }
            if is_unverified {
                <p class="caution" role="note">{ "The slice is unverified, since the checksum would take a download of the whole array." }</p>
            }
            <fieldset aria-label="Formats" disabled={is_saving}>{ for Format::ALL.into_iter().filter_map(offer) }</fieldset>
            if let Some(error) = &written.error { { alert(place, error) } }
        </Dialog>
    }
}

/// What the format would hold, if it suits the node. Rows that a query selects are a table, whatever they came from.
fn purpose(format: Format, node: &Description, slice: &Slice, is_queried: bool) -> Option<&'static str> {
    let axes = node.array.as_ref().filter(|_| !is_queried).and_then(|array| slice.resolve(&array.shape).ok());
    let axes = axes.map(|spans| spans.iter().filter(|span| span.keeps_axis).count());
    let is_records = matches!(node.outline.dtype, Some(DType::Record(_)));
    let is_list = is_queried || matches!(node.outline.kind, Kind::List | Kind::Table);
    let (suits, purpose) = match format {
        Format::Npy => (axes.is_some(), "An array, for numpy.load"),
        Format::Npz => (node.outline.kind != Kind::Value, "Named arrays, for numpy.load"),
        Format::Zanj => (true, "Arrays, tables and values together, for zanj"),
        Format::Csv if node.outline.kind == Kind::Group => (true, "A column for each field, if they are equally long"),
        Format::Csv => {
            (axes.map_or(is_list, |axes| axes + usize::from(is_records) <= 2), "Rows and columns, for a spreadsheet")
        }
        Format::Json => (true, "One JSON document"),
        Format::JsonLines => (axes.map_or(is_list, |axes| axes > 0), "A line of JSON for each row"),
        Format::Png => (true, "The slice in these colours, with a pixel for each cell"),
    };
    suits.then_some(purpose)
}

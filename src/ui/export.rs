//! Taking the selection away: "Export" and "Copy as Python".

mod python;

use std::cell::RefCell;

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use self::python::CopyAsPython;
use super::array::{Role, Scene};
use super::controls::{alert, button, toggle};
use super::hooks::use_task;
use super::views::{Selected, ViewProps};
use crate::analysis::Lens;
use crate::engine::jobs::{Description, Export};
use crate::export::{Colours, Format, file_name};
use crate::human;
use crate::model::{DType, Kind, Slice};
use crate::web::download::Download;
use crate::web::pool;

/// What the array view shows at this moment.
#[derive(Clone, Default)]
struct InView {
    /// Empty if it takes every cell.
    slice: Slice,
    /// Unless the view is of more than one picture.
    picture: Option<(Lens, Colours)>,
}

thread_local! {
    // It is read only on a click, so it is no state: the buttons need not be drawn again with each step of a slider.
    static IN_VIEW: RefCell<InView> = RefCell::default();
}

/// Keeps the buttons told of what an array view shows.
#[hook]
pub fn use_in_view(scene: &Scene) {
    let (framing, mut lens) = (&scene.framing, scene.framing.lens());
    let is_one_picture = framing.shown().len() - usize::from(framing.axis(Role::Channels).is_some()) <= 2;
    if is_one_picture && framing.shown().len() == 3 {
        // Channels go last, where an export looks for them first.
        lens.axes = if lens.axes.is_empty() { vec![0, 1, 2] } else { lens.axes };
        lens.axes.rotate_left(1);
    }
    let colours = scene.colouring.as_ref().filter(|_| is_one_picture).map(|colouring| Colours {
        map: Some(colouring.map),
        scale: colouring.scale,
        range: Some(colouring.range),
    });
    let in_view = InView { slice: lens.slice.clone(), picture: colours.map(|colours| (lens, colours)) };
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
    let (dialog, is_open, takes_slice) = (use_node_ref(), use_state(|| false), use_state(|| true));
    let chosen = use_state(|| None::<Export>);
    use_effect_with((dialog.clone(), *is_open), |(dialog, _)| {
        dialog.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
    });
    let set_open = {
        let (is_open, chosen) = (is_open.setter(), chosen.setter());
        Callback::from(move |to: bool| {
            chosen.set(None);
            is_open.set(to);
        })
    };
    let progress = use_state(|| 0);
    let saving = use_task((*chosen).clone(), |job, _| save(job, progress.setter(), set_open.clone()));
    let opener = button("Export", "Save this in another format", set_open.reform(|_| true));
    if !*is_open {
        return html! { <>{ opener }<></></> };
    }

    let InView { slice, picture } = IN_VIEW.with_borrow(Clone::clone);
    let data = Lens { slice: if *takes_slice { slice.clone() } else { Slice::default() }, ..Lens::default() };
    let offer = |format: Format| {
        let (lens, colours) = if format == Format::Png { picture.clone()? } else { (data.clone(), Colours::default()) };
        let purpose = purpose(format, &selected.description, &lens.slice)?;
        let (job, chosen) = (Export { subject: selected.place.through(lens), format, colours }, chosen.setter());
        Some(html! {
            <button type="button" onclick={move |_| chosen.set(Some(job.clone()))}>
                <code>{ format!(".{}", format.extension()) }</code>{ " " }<span>{ purpose }</span>
            </button>
        })
    };
    let take_slice = {
        let takes_slice = takes_slice.setter();
        Callback::from(move |to| takes_slice.set(to))
    };
    let is_saving = chosen.is_some() && saving.error.is_none();
    html! {
        <>
            { opener }
            <dialog ref={dialog} class="export" aria-label="Export" onclose={set_open.reform(|_| false)}>
                <h2>{ "Export" }</h2>
                if !slice.0.is_empty() {
                    <div class="actions">
                        { toggle(&format!("The slice in view, [{slice}]"), *takes_slice, take_slice.reform(|_| true)) }
                        { toggle("The whole array", !*takes_slice, take_slice.reform(|_| false)) }
                    </div>
                }
                <fieldset aria-label="Formats" disabled={is_saving}>{ for Format::ALL.into_iter().filter_map(offer) }</fieldset>
                if let Some(error) = &saving.error { { alert(&selected.place, error) } }
                <form method="dialog">
                    <span role="status">if is_saving { { format!("Writing, {} so far", human::bytes(*progress)) } }</span>
                    <button>{ if is_saving { "Cancel" } else { "Close" } }</button>
                </form>
            </dialog>
        </>
    }
}

/// Nothing reaches the user's disk unless all of it does.
async fn save(job: Export, written: UseStateSetter<u64>, set_open: Callback<bool>) -> crate::Result<()> {
    let (download, mut size) = (Download::default(), 0);
    written.set(0);
    let gather = async |bytes: bytes::Bytes| {
        size += bytes.len() as u64;
        written.set(size);
        download.push(&bytes)
    };
    pool().run_on(0, &job, gather).await?;
    let place = &job.subject.place;
    download.save(&file_name(&place.document.location.name(), &place.path, job.format))?;
    set_open.emit(false);
    Ok(())
}

/// What the format would hold, if it suits the node.
fn purpose(format: Format, node: &Description, slice: &Slice) -> Option<&'static str> {
    let axes = node.array.as_ref().and_then(|array| slice.resolve(&array.shape).ok());
    let axes = axes.map(|spans| spans.iter().filter(|span| span.keeps_axis).count());
    let is_records = matches!(node.outline.dtype, Some(DType::Record(_)));
    let is_list = matches!(node.outline.kind, Kind::List | Kind::Table);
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

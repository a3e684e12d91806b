//! The choice of what to export, and in which format.

use yew::prelude::*;

use crate::analysis::ArrayInfo;
use crate::analysis::expr::Expr;
use crate::analysis::table::Query;
use crate::client::prepare;
use crate::engine::jobs::{Description, Export};
use crate::export::{Colours, Format, file_name};
use crate::human;
use crate::model::{DType, Kind};
use crate::ui::array::in_view;
use crate::ui::controls::{alert, assign, toggle};
use crate::ui::dialog::Dialog;
use crate::ui::hooks::use_task;
use crate::ui::state::use_store;
use crate::ui::views::Selected;
use crate::view::setting::Settings;
use crate::view::{AxisRole, Framing, Snapshot, table};
use crate::web::{download, pool, prefetch_part};

#[derive(Clone, PartialEq, Properties)]
pub struct ExportDialogProps {
    pub selected: Selected,
    pub close: Callback<()>,
}

/// One thing that can be exported.
#[derive(Default)]
struct Extent {
    name: String,
    expr: Expr,
    /// Of the table, if its rows are not all taken as they are.
    query: Option<Query>,
    /// If it is an array.
    rank: Option<usize>,
    /// If it is one picture: with its channels last.
    picture: Option<(Expr, Colours)>,
}

impl Extent {
    fn of_view(name: &str, framing: &Framing, snapshot: &Snapshot) -> Self {
        let expr = framing.value();
        let mut axes = framing.shown();
        let channels = framing.axis(AxisRole::Channels);
        let rank = axes.len();
        axes.retain(|axis| Some(*axis) != channels);
        let is_picture = matches!(axes.len(), 1 | 2) && snapshot.colouring.is_some();
        axes.extend(channels);
        let picture = is_picture.then(|| (framing.arranged(&axes), snapshot.colours()));
        Self { name: format!("{name}, {expr}"), expr, query: None, rank: Some(rank), picture }
    }
}

/// What is in view comes first.
fn extents(description: &Description, settings: &Settings) -> Vec<Extent> {
    let rank = description.array.as_ref().map(|array| array.shape.len());
    let whole = |name: &str| Extent { name: name.to_owned(), rank, ..Extent::default() };
    let Some(snapshot) = in_view() else {
        let query = Some(table::query(settings)).filter(|query| description.has_rows && *query != Query::default());
        let name = "The rows as sorted and filtered".to_owned();
        let queried = query.map(|query| Extent { name, query: Some(query), ..Extent::default() });
        return queried.into_iter().chain([whole("The whole table")]).collect();
    };
    let mut value = Extent::of_view("The value in view", &snapshot.framing, &snapshot);
    let zoomed = snapshot.zoomed().map(|framing| Extent::of_view("The zoomed part", &framing, &snapshot));
    let field = (value.expr != Expr::X).then(|| whole("The whole field"));
    if field.is_none() {
        value.name = "The whole field".to_owned();
    }
    [Some(value), zoomed, field].into_iter().flatten().collect()
}

/// Closing it cancels the export.
#[component]
pub fn ExportDialog(
    ExportDialogProps { selected: Selected { place, description }, close }: &ExportDialogProps,
) -> Html {
    let store = use_store();
    let taken = use_state(|| 0);
    let chosen = use_state(|| None::<(Export, String)>);
    use_effect_with((), |()| prefetch_part("export"));
    let written = use_task((*chosen).clone(), |(job, name), size| {
        let close = close.clone();
        async move {
            prepare(&pool(), &job.subject).await?;
            download::save(&job, &name, &|bytes| size.publish(bytes)).await.inspect(|_| close.emit(()))
        }
    });

    let extents = extents(description, store.settings());
    let extent = extents.get(*taken).unwrap_or(&extents[0]);
    let offer = |format: Format| {
        let purpose = purpose(format, description, extent)?;
        let (expr, colours) =
            if format == Format::Png { extent.picture.clone()? } else { (extent.expr.clone(), Colours::default()) };
        let name = file_name(&place.document.location.name(), &place.path, &extent.expr, format.extension());
        let job = Export { subject: place.through(expr), query: extent.query.clone(), format, colours };
        Some(html! {
            <button type="button" onclick={assign(&chosen, Some((job, name)))}>
                <code>{ format!(".{}", format.extension()) }</code>{ " " }<span>{ purpose }</span>
            </button>
        })
    };
    let is_remote_with_checksum = |array: &ArrayInfo| array.profile.access.remote && array.has_checksum;
    let is_unverified =
        !extent.expr.takes_every_cell() && description.array.as_ref().is_some_and(is_remote_with_checksum);
    let choice = |(number, extent): (usize, &Extent)| toggle(&extent.name, number == *taken, assign(&taken, number));
    let is_saving = chosen.is_some() && written.error.is_none();
    let size = human::bytes(written.current().map_or(0, |size| **size));
    let footer = html! { <span role="status">if is_saving { { format!("Writing, {size} so far") } }</span> };
    html! {
        <Dialog class="export" title="Export" {footer} closing_text={if is_saving { "Cancel" } else { "Close" }} on_close={close.reform(drop)}>
            if extents.len() > 1 { <div class="actions">{ for extents.iter().enumerate().map(choice) }</div> }
            if is_unverified {
                <p class="caution" role="note">{ "The slice is unverified, since the checksum would take a download of the whole array." }</p>
            }
            <fieldset aria-label="Formats" disabled={is_saving}>{ for Format::ALL.into_iter().filter_map(offer) }</fieldset>
            if let Some(error) = &written.error { { alert(place, error) } }
        </Dialog>
    }
}

/// What the format would hold, if it suits. Rows that a query selects are a table, whatever they came from.
fn purpose(format: Format, node: &Description, extent: &Extent) -> Option<&'static str> {
    let axes = extent.rank;
    let kind = if extent.expr == Expr::X { node.outline.kind } else { Kind::Array };
    let is_records = matches!(node.outline.dtype, Some(DType::Record(_)));
    let is_list = extent.query.is_some() || matches!(kind, Kind::List | Kind::Table);
    let (suits, purpose) = match format {
        Format::Npy => (axes.is_some(), "An array, for numpy.load"),
        Format::Npz => (kind != Kind::Value, "Named arrays, for numpy.load"),
        Format::Zanj => (true, "Arrays, tables and values together, for zanj"),
        Format::Csv if kind == Kind::Group => (true, "A column for each field, if they are equally long"),
        Format::Csv => {
            (axes.map_or(is_list, |axes| axes + usize::from(is_records) <= 2), "Rows and columns, for a spreadsheet")
        }
        Format::Json => (true, "One JSON document"),
        Format::JsonLines => (axes.map_or(is_list, |axes| axes > 0), "A line of JSON for each row"),
        Format::Png => (true, "These colours, with a pixel for each cell"),
    };
    suits.then_some(purpose)
}

//! Taking the selection away: "Export" and "Copy as Python".

mod dialog;
mod python;

use yew::prelude::*;

use self::dialog::{ExportDialog, ExportDialogProps};
use self::python::CopyAsPython;
use super::controls::{assign, button};
use super::deferred::deferred;
use super::figure::FigureButton;
use super::views::{Selected, ViewProps};
use crate::model::Kind;

pub fn actions(selected: Selected) -> Html {
    html! {
        <>
            <CopyAsPython place={selected.place.clone()} />
            if selected.description.outline.kind != Kind::Opaque { <ExportButton selected={selected.clone()} /> }
            <FigureButton place={selected.place} />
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

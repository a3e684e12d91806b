//! "Copy as dataclass". The source is shown first, since Safari lets a page copy only in the very turn of a click.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::PlaceProps;
use crate::engine::jobs::WriteDataclass;
use crate::ui::controls::{alert, button, copy_to_clipboard};
use crate::ui::hooks::use_job;

#[component]
pub fn DataclassButton(PlaceProps { place }: &PlaceProps) -> Html {
    let (dialog, is_open) = (use_node_ref(), use_state(|| false));
    let written = use_job(is_open.then(|| WriteDataclass(place.clone())));
    use_effect_with((dialog.clone(), *is_open), |(dialog, _)| {
        dialog.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal());
    });
    let set_open = |to: bool| {
        let is_open = is_open.setter();
        Callback::from(move |()| is_open.set(to))
    };
    let source = written.ready().cloned();
    let copy = source.clone().map(|source| move |_| copy_to_clipboard(&source));
    html! {
        <>
            { button("Copy as dataclass", "Write Python classes that describe these fields", set_open(true).reform(drop)) }
            if *is_open {
                <dialog ref={dialog} class="dataclass" aria-label="Copy as dataclass" onclose={set_open(false).reform(drop)}>
                    <h2>{ "Copy as dataclass" }</h2>
                    <p>{ "Save this as a .py file, and drop it beside other data to check that data against it." }</p>
                    if let Some(error) = &written.error {
                        { alert(place, error) }
                    } else {
                        <pre tabindex="0">{ source.as_deref().map_or("Reading the fields…", String::as_str) }</pre>
                    }
                    <form method="dialog">
                        <button class="primary" disabled={copy.is_none()} onclick={copy}>{ "Copy" }</button>
                        { " " }<button>{ "Close" }</button>
                    </form>
                </dialog>
            }
        </>
    }
}

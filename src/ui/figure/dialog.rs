//! A figure as it will be, with the ways of taking it away.

use std::rc::Rc;

use gloo::timers::callback::Interval;
use js_sys::Promise;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlCanvasElement;
use yew::prelude::*;

use crate::analysis::expr::Expr;
use crate::engine::Place;
use crate::export::file_name;
use crate::ui::array::in_view;
use crate::ui::controls::{button, text_box};
use crate::ui::dialog::Dialog;
use crate::ui::keys;
use crate::ui::plot::Canvas;
use crate::ui::state::use_store;
use crate::view::figure::{Figure, PAPER, PIXEL_RATIO};
use crate::web::{clipboard, download};

const POLL_MS: u32 = 30;

#[derive(Clone, PartialEq, Properties)]
pub struct FigureDialogProps {
    pub place: Place,
    pub close: Callback<()>,
}

fn drawn(figure: &Figure) -> Option<HtmlCanvasElement> {
    let (surface, canvas) = Canvas::off_screen(figure.size(), PAPER, PIXEL_RATIO)?;
    figure.draw(&surface);
    Some(canvas)
}

/// Of a `Blob`.
fn as_png(canvas: &HtmlCanvasElement) -> Promise {
    Promise::new(&mut |resolve, _| _ = canvas.to_blob(&resolve))
}

/// Until then a picture may be only a part of what it will be.
#[hook]
fn use_is_settled() -> bool {
    let is_settled = use_state_eq(|| false);
    use_effect_with(is_settled.setter(), |setter| {
        let setter = setter.clone();
        let is_busy = || gloo::utils::document().query_selector("main[aria-busy=true]").ok().flatten().is_some();
        let timer = Interval::new(POLL_MS, move || setter.set(!is_busy()));
        move || drop(timer)
    });
    *is_settled
}

#[component]
pub fn FigureDialog(FigureDialogProps { place, close }: &FigureDialogProps) -> Html {
    let store = use_store();
    let copied = use_state(|| "");
    let snapshot = in_view();
    let value = snapshot.as_ref().map_or(Expr::X, |snapshot| snapshot.framing.value());
    let caption = store.get(&keys::CAPTION).unwrap_or_default();
    let is_settled = use_is_settled();
    let made = use_memo((caption.clone(), is_settled), |_| {
        if !is_settled {
            return None;
        }
        let long_name = snapshot.as_ref().and_then(|snapshot| snapshot.framing.info.annotations.long_name.as_deref());
        let figure = Figure::new(place, long_name, &value, store.settings(), super::plots());
        drawn(&figure).map(|canvas| (Rc::new(figure), canvas))
    });
    let dialog = |content: Html| html! { <Dialog class="figure" title="Figure" on_close={close.reform(drop)}>{ content }</Dialog> };
    let Some((figure, canvas)) = (*made).clone() else {
        return dialog(html! { <p class="aside" role="status">{ "Waiting for the plot…" }</p> });
    };
    let name = |extension| file_name(&place.document.location.name(), &place.path, &value, extension);

    let save_svg = {
        let figure = figure.clone();
        let name = name("svg");
        Callback::from(move |_| _ = download::save_part(&figure.to_svg().into(), &name))
    };
    let save_png = {
        let canvas = canvas.clone();
        let name = name("png");
        Callback::from(move |_| {
            let png = JsFuture::from(as_png(&canvas));
            let name = name.clone();
            wasm_bindgen_futures::spawn_local(async move { _ = png.await.map(|png| download::save_part(&png, &name)) });
        })
    };
    let copy = |text: &'static str, copy: Callback<()>| {
        let setter = copied.setter();
        let onclick = Callback::from(move |_| {
            copy.emit(());
            setter.set(text);
        });
        button(if *copied == text { "Copied" } else { text }, "", onclick)
    };
    let picture = canvas.clone();
    let _ = canvas.set_attribute("role", "img").and(canvas.set_attribute("aria-label", "The figure"));
    let set_caption = store.setter(|text: String| [keys::CAPTION.to((!text.is_empty()).then_some(text))]);
    dialog(html! {
        <>
            <div class="preview">{ Html::VRef(canvas.into()) }</div>
            <div class="actions">
                { text_box("caption", "Title", &caption, set_caption) }
                { button("Save figure as SVG", "With its words as text", save_svg) }
                { button("Save figure as PNG", "At three times the size shown", save_png) }
                { copy("Copy figure", Callback::from(move |()| clipboard::copy_promised("image/png", &as_png(&picture)))) }
                { copy("Copy as SVG", Callback::from(move |()| clipboard::copy(&figure.to_svg()))) }
            </div>
        </>
    })
}

//! A row for each axis of which one index, or one page of panels, is in view.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::Scene;
use super::axis_menu::{axis_menu, axis_name};
use crate::model::Selector;
use crate::ui::controls::{assign, checked_box, icon_button, input_value};
use crate::ui::keys;
use crate::ui::shortcuts::use_shortcuts;
use crate::view::AxisRole;
use crate::{Error, Result};

const FRAME_MS: u32 = 90;

#[derive(PartialEq, Properties)]
pub struct SlidersProps {
    pub scene: Scene,
}

#[component]
pub fn Sliders(SlidersProps { scene }: &SlidersProps) -> Html {
    let Scene { store, layers, .. } = scene;
    let framing = &scene.framing;
    let playing = use_state(|| None::<usize>);
    let step = {
        let framing = framing.clone();
        store.setter(move |(axis, ahead): (usize, i64)| {
            let next = (framing.spans[axis].start as i64 + ahead).rem_euclid(framing.info.shape[axis] as i64);
            [framing.select(axis, Selector::Index(next))]
        })
    };
    let has_slider =
        |axis: &usize| framing.roles.get(*axis) == Some(&AxisRole::Slider) && framing.info.shape[*axis] > 1;
    // Each frame waits for the last, so that playing never outruns reading.
    let is_drawn = [&layers.overview, &layers.detail].iter().any(|layer| layer.is_final) || !framing.info.has_numbers();
    use_effect_with((playing.filter(has_slider).filter(|_| is_drawn), framing.spans.clone()), {
        let step = step.clone();
        move |(axis, _)| {
            let timer = axis.map(|axis| Timeout::new(FRAME_MS, move || step.emit((axis, 1))));
            move || drop(timer)
        }
    });
    let first_slider = (0..framing.roles.len()).find(has_slider);
    use_shortcuts(move |key| {
        let ahead = [("[", -1), ("]", 1)].into_iter().find(|(own, _)| *own == key);
        first_slider.zip(ahead).map(|(axis, (_, ahead))| step.emit((axis, ahead))).is_some()
    });

    let row = |axis: usize| {
        let is_playing = *playing == Some(axis);
        let (sign, action) = if is_playing { ("❚❚", "Pause") } else { ("▶\u{fe0e}", "Play") };
        match framing.roles[axis] {
            _ if has_slider(&axis) => {
                slider(scene, axis, icon_button(sign, action, assign(&playing, (!is_playing).then_some(axis))))
            }
            AxisRole::Spread if framing.asked_span(axis).count > framing.max_panels() => pager(scene, axis),
            _ => Html::default(),
        }
    };
    (0..framing.roles.len()).map(row).collect()
}

fn range_input(name: &str, end: u64, step: u64, value: u64, go: Callback<u64>) -> Html {
    html! {
        <input
            type="range" aria-label={format!("Slider for {name}")} min="0" max={(end - 1).to_string()} step={step.to_string()}
            value={value.to_string()} oninput={go.reform(move |event| input_value(event).parse().unwrap_or(value))}
        />
    }
}

fn slider(scene: &Scene, axis: usize, play: Html) -> Html {
    let framing = scene.framing.clone();
    let name = axis_name(&framing, axis);
    let length = framing.info.shape[axis];
    let at = framing.spans[axis].start;
    let go = scene.store.setter(move |at: u64| [framing.select(axis, Selector::Index(at as i64))]);
    let typed = {
        let go = go.clone();
        move |text: String| typed_index(&text, length).map(|at| go.emit(at))
    };
    html! {
        <div class="toolbar slider" role="group" aria-label={name.clone()}>
            { axis_menu(scene, axis) }{ play }
            { range_input(&name, length, 1, at, go) }
            { checked_box("index", &format!("Index along {name}"), &at.to_string(), typed.into()) }
            <span class="aside">{ scene.axes[axis].label(0).unwrap_or_else(|| format!("of {length}")) }</span>
        </div>
    }
}

fn typed_index(text: &str, length: u64) -> Result<u64> {
    let at = text.trim().parse().map_err(|_| Error::Request("an index is a whole number".to_owned()))?;
    Ok(Selector::Index(at).resolve(length)?.start)
}

/// For a spread that does not fit.
fn pager(scene: &Scene, axis: usize) -> Html {
    let framing = &scene.framing;
    let name = axis_name(framing, axis);
    let all = framing.asked_span(axis);
    let page = framing.spans[axis];
    let go = scene.store.setter(move |first: u64| [keys::FROM.numbered(axis).to((first > 0).then_some(first))]);
    html! {
        <div class="toolbar slider" role="group" aria-label={name.clone()}>
            <span>{ &name }</span>
            { range_input(&name, all.count, framing.max_panels(), all.position_of(page.start).unwrap_or(0), go) }
            <span class="aside">{ format!("{} to {} of {}", page.start, page.place(page.count - 1), framing.info.shape[axis]) }</span>
        </div>
    }
}

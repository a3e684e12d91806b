//! The controls that choose a slice: a box for NumPy's notation, and each axis's role, slider and labels.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::framing::MAX_PANELS;
use super::labels::LabelChoice;
use super::{AxisLayout, AxisRole, Framing, Scene};
use crate::model::{Selector, Slice, Span};
use crate::ui::controls::{choose, icon_button, input_value, select, text_box};
use crate::ui::keys;
use crate::ui::setting::{Change, Choice, Setting};
use crate::ui::shortcuts::use_shortcuts;
use crate::{Error, Result};

const FRAME_MS: u32 = 90;

#[derive(PartialEq, Properties)]
pub struct AxesBarProps {
    pub scene: Scene,
    pub label_sources: Vec<LabelChoice>,
}

#[component]
pub fn AxesBar(AxesBarProps { scene, label_sources }: &AxesBarProps) -> Html {
    let Scene { store, framing, layers, .. } = scene;
    let playing = use_state(|| None::<usize>);
    let refusal = use_state(|| None::<Error>);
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
        first_slider
            .zip([("[", -1), ("]", 1)].into_iter().find(|(own, _)| *own == key))
            .map(|(axis, (_, ahead))| step.emit((axis, ahead)))
            .is_some()
    });

    let type_slice = {
        let store = store.clone();
        let framing = framing.clone();
        let refusal = refusal.setter();
        Callback::from(move |text: String| {
            refusal.set(typed_slice(&framing, &text).map(|changes| store.set(changes)).err())
        })
    };
    let axis_controls = |axis: usize| {
        let is_playing = *playing == Some(axis);
        let playing = playing.setter();
        let play = Callback::from(move |_| playing.set((!is_playing).then_some(axis)));
        let play = has_slider(&axis).then(|| {
            icon_button(if is_playing { "❚❚" } else { "▶\u{fe0e}" }, if is_playing { "Pause" } else { "Play" }, play)
        });
        axis_controls(scene, axis, play, &label_sources[axis])
    };
    let rank = framing.roles.len();
    let is_worth_showing =
        |axis: &usize| framing.layout != AxisLayout::Pooled && (rank > 1 || !label_sources[*axis].options.is_empty());
    html! {
        if rank > 0 {
            <div class="toolbar axes">
                <span class="slice">{ text_box("", "Slice, as in NumPy", &format!("[{}]", framing.slice()), type_slice) }</span>
                if let Some(part) = framing.part { { choose(store, "Part of each complex number", keys::PART, part) } }
                { for (0..rank).filter(is_worth_showing).map(axis_controls) }
                if let Some(refusal) = &*refusal { <span class="refusal" role="alert">{ refusal.to_string() }</span> }
            </div>
        }
    }
}

fn typed_slice(framing: &Framing, text: &str) -> Result<Vec<Change>> {
    let slice: Slice = text.parse()?;
    let spans = slice.resolve(&framing.info.shape)?;
    if spans.iter().any(|span| span.count == 0) {
        return Err(Error::Request("that slice has no cells".to_owned()));
    }
    let mut changes = vec![keys::AXES.reset(), keys::ZOOM.reset(), keys::SPAN.reset(), keys::BOUNDS.reset()];
    let is_plane = matches!(framing.layout, AxisLayout::Heatmap | AxisLayout::Image | AxisLayout::Scatter);
    match spans.iter().filter(|span| span.keeps_axis).count() {
        0 => changes.extend([
            keys::VIEW.to("values".to_owned()),
            keys::CELL.to(spans.iter().map(|span| span.start).collect::<Vec<_>>()),
        ]),
        1 if is_plane => changes.push(keys::VIEW.to("line".to_owned())),
        _ => {}
    }
    changes.push(keys::SLICE.to((!slice.0.is_empty()).then_some(slice)));
    Ok(changes)
}

fn axis_controls(
    Scene { store, framing, axes, .. }: &Scene,
    axis: usize,
    play: Option<Html>,
    labels: &LabelChoice,
) -> Html {
    let role = framing.roles[axis];
    let span = framing.spans[axis];
    let length = framing.info.shape[axis];
    let own_name = framing.info.annotations.axis_name(axis).map(str::to_owned);
    let name = own_name.unwrap_or_else(|| {
        format!("{} {axis}", if axis < framing.info.annotations.batch_axes { "batch" } else { "axis" })
    });
    let role_name = |role: AxisRole, usual: &str| match (framing.layout, role) {
        (AxisLayout::Line, AxisRole::Columns) => "Along x".to_owned(),
        (AxisLayout::Line, AxisRole::Spread) => "Together".to_owned(),
        (AxisLayout::Scatter, AxisRole::Rows) => "Points".to_owned(),
        (AxisLayout::Scatter, AxisRole::Columns) => "x and y".to_owned(),
        _ => usual.to_owned(),
    };
    let allowed = AxisRole::OPTIONS.iter().filter(|(role, ..)| framing.layout.allows(*role, &framing.info, axis));
    let roles: Vec<_> = allowed.map(|(role, word, usual)| ((*word).to_owned(), role_name(*role, usual))).collect();
    let own = framing.clone();
    let assign = store.setter(move |word: String| own.assign(axis, AxisRole::from_text(&word).unwrap_or(role)));

    // A spread that does not fit is paged by the same slider.
    let stride = if role == AxisRole::Spread { MAX_PANELS } else { 1 };
    let has_slider = matches!(role, AxisRole::Slider | AxisRole::Spread) && length > stride;
    let own = framing.clone();
    let go = store.setter(move |text: String| {
        let at = text
            .trim()
            .parse::<i64>()
            .map_or(span.start, |at| (if at < 0 { at + length as i64 } else { at }).clamp(0, length as i64 - 1) as u64);
        [own.select(axis, if stride == 1 { Span::index(at) } else { Span::of(at..length.min(at + stride)) }.into())]
    });
    let no_labels = (String::new(), "No labels".to_owned());
    let label_options: Vec<_> =
        [no_labels].into_iter().chain(labels.options.iter().map(|key| (key.clone(), key.clone()))).collect();
    let label = store.setter(move |key: String| [keys::LABELS.numbered(axis).to(key)]);
    html! {
        <span class="axis" role="group" aria-label={name.clone()}>
            <span class="name" title={format!("{length} long")}>{ &name }</span>
            if framing.roles.len() > 1 { { select(&format!("Role of {name}"), &roles, &role.to_text(), assign) } }
            if has_slider {
                { play }
                <input
                    type="range" aria-label={format!("Slider for {name}")} min="0" max={(length - 1).to_string()}
                    step={stride.to_string()} value={span.start.to_string()} oninput={go.reform(input_value)}
                />
                { text_box("index", &format!("Index along {name}"), &span.start.to_string(), go) }
                { axes[axis].label(0).filter(|_| stride == 1).unwrap_or_default() }
            }
            if !labels.options.is_empty() {
                { select(&format!("Labels of {name}"), &label_options, labels.chosen.as_deref().unwrap_or_default(), label) }
            }
        </span>
    }
}

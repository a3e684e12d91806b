//! A plot's legend, as markup.

use yew::prelude::*;

use crate::view::plot::{Legend, Ramp, Swatch, css_colour};

fn swatch(Swatch { colour, name, is_ring }: &Swatch) -> Html {
    html! { <li><i class={is_ring.then_some("ring")} style={format!("color: {}", css_colour(*colour))} />{ name }</li> }
}

pub fn beside(Legend { ramp, swatches, .. }: &Legend) -> Html {
    html! {
        <div class="colour-bar">
            { ramp.as_ref().map(gradient).unwrap_or_default() }
            <ul class="legend">{ for swatches.iter().map(swatch) }</ul>
        </div>
    }
}

fn gradient(Ramp { colours, ticks, is_exceeded, title }: &Ramp) -> Html {
    let stops: Vec<String> = colours.iter().copied().map(css_colour).collect();
    let beyond =
        |side: usize, stop: Option<&String>| stop.filter(|_| is_exceeded[side]).map(|stop| format!("--end: {stop}"));
    let width = ticks.iter().map(|tick| tick.text.len()).max().unwrap_or(0);
    html! {
        <>
            if !title.is_empty() { <p>{ title }</p> }
            <div class="ramp" style={format!("--width: {width}ch; background: linear-gradient(to top, {})", stops.join(","))}>
                <b class="above" style={beyond(1, stops.last())} />
                <b class="below" style={beyond(0, stops.first())} />
                for tick in ticks { <span style={format!("bottom: {}%", tick.share * 100.0)}>{ &tick.text }</span> }
            </div>
        </>
    }
}

pub fn beneath(swatches: &[Swatch], notes: &[String]) -> Html {
    html! {
        <ul class="legend across">
            { for swatches.iter().map(swatch) }
            for note in notes { <li class="remark">{ note }</li> }
        </ul>
    }
}

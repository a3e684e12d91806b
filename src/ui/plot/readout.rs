//! The small box that follows the pointer.

use yew::prelude::*;

const OFFSET: f64 = 14.0;

/// Each line is a name and its value. The box keeps to the roomier side of the pointer.
pub fn readout(point: [f64; 2], size: [f64; 2], lines: &[(String, String)]) -> Html {
    let edge = |side: usize, near: &str, far: &str| match point[side] < size[side] / 2.0 {
        true => format!("{near}: {}px", point[side] + OFFSET),
        false => format!("{far}: {}px", size[side] - point[side] + OFFSET),
    };
    html! {
        <dl class="readout" style={format!("{}; {}", edge(0, "left", "right"), edge(1, "top", "bottom"))}>
            for (name, value) in lines { <div><dt>{ name }</dt><dd>{ value }</dd></div> }
        </dl>
    }
}

/// The markup of every plot: a canvas that fills a box, and whatever lies over it.
pub fn plot_box(node: &NodeRef, canvas: &NodeRef, label: &str, plot: Option<String>, overlay: Option<Html>) -> Html {
    html! {
        <div ref={node} class="plot" tabindex="0" role="group" aria-label={label.to_owned()}>
            <canvas ref={canvas} role="img" aria-label={label.to_owned()} data-plot={plot} />
            { overlay.unwrap_or_default() }
        </div>
    }
}

//! What every plot has on the page: a canvas that fills a box, a legend, and a readout that follows the pointer.

use std::rc::Rc;

use web_sys::HtmlCanvasElement;
use yew::prelude::*;

use super::canvas::{Canvas, screen_pixel_ratio};
use super::legend::{beneath, beside};
use crate::ui::figure::use_figure;
use crate::ui::hooks::use_size;
use crate::ui::theme::Theme;
use crate::view::plot::{Legend, Plot, Point, Rect};

const READOUT_OFFSET: f64 = 14.0;

/// Each line is a name and its value.
pub type Readout = (Point, Vec<(String, String)>);

#[derive(Clone, PartialEq)]
pub struct PlotBox {
    pub node: NodeRef,
    canvas: NodeRef,
    pub size: Point,
}

/// Equal while it is the same plot, so that nothing is drawn again when only the pointer moves.
#[derive(Clone)]
pub struct Drawn(pub Rc<dyn Plot>);

impl PartialEq for Drawn {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[hook]
pub fn use_plot_box() -> PlotBox {
    let node = use_node_ref();
    PlotBox { size: use_size(&node), canvas: use_node_ref(), node }
}

/// Keeps the canvas drawn, and gives the legend. With a `caption`, even an empty one, the plot is part of the figure.
#[hook]
pub fn use_drawing(plot_box: &PlotBox, plot: Drawn, caption: Option<&'static str>) -> Rc<Legend> {
    let theme = use_context::<Theme>();
    use_figure(caption.map(|caption| (caption, plot.0.clone())));
    use_effect_with((plot_box.clone(), plot.clone(), theme), |(PlotBox { canvas, size, .. }, Drawn(plot), _)| {
        let canvas = canvas.cast::<HtmlCanvasElement>().filter(|_| size[0] > 0.0);
        canvas.and_then(|canvas| Canvas::on_screen(&canvas, *size)).inspect(|surface| plot.draw(surface, *size));
    });
    use_memo((plot, plot_box.size), |(Drawn(plot), size)| {
        if size[0] > 0.0 { plot.legend(*size, screen_pixel_ratio()) } else { Legend::default() }
    })
}

impl PlotBox {
    /// `rect` is where the data is drawn, and `marker` lies over it.
    pub fn bare(&self, label: &str, rect: Rect, marker: Option<Rect>, readout: Option<Readout>) -> Html {
        let placed = |Rect { corner: [x, y], size: [width, height] }| {
            format!("left: {x}px; top: {y}px; width: {width}px; height: {height}px")
        };
        html! {
            <div ref={&self.node} class="plot" tabindex="0" role="group" aria-label={label.to_owned()}>
                <canvas ref={&self.canvas} role="img" aria-label={label.to_owned()} data-plot={rect.to_attribute()} />
                if let Some(marker) = marker { <div class="marker" style={placed(marker)} /> }
                if let Some(readout) = readout { { self.readout(readout) } }
            </div>
        }
    }

    /// It keeps to the roomier side of the pointer.
    fn readout(&self, (point, lines): Readout) -> Html {
        let edge = |side: usize, near: &str, far: &str| match point[side] < self.size[side] / 2.0 {
            true => format!("{near}: {}px", point[side] + READOUT_OFFSET),
            false => format!("{far}: {}px", self.size[side] - point[side] + READOUT_OFFSET),
        };
        html! {
            <dl class="readout" style={format!("{}; {}", edge(0, "left", "right"), edge(1, "top", "bottom"))}>
                for (name, value) in lines { <div><dt>{ name }</dt><dd>{ value }</dd></div> }
            </dl>
        }
    }
}

/// With `has_key`, the colours are explained beside the plot, in room that is kept for them.
pub fn with_legend(plot: Html, legend: &Legend, has_key: bool) -> Html {
    html! {
        <>
            <div class="picture">{ plot }if has_key { <div class="key">{ beside(legend) }</div> }</div>
            { beneath(if has_key { &[] } else { &legend.swatches }, &legend.notes) }
        </>
    }
}

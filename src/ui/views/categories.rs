//! Each value with how often it occurs.

use std::rc::Rc;

use yew::prelude::*;

use super::{View, of_array};
use crate::engine::Subject;
use crate::engine::jobs::CountCategories;
use crate::human::{self, significant};
use crate::ui::array::Scene;
use crate::ui::controls::alert;
use crate::ui::figure::use_figure;
use crate::ui::hooks::use_job;
use crate::view::plot::{Bar, Bars};

pub const VIEW: View = of_array!(Categories, |_| Html::default(), body);

fn body(scene: &Scene) -> Html {
    scene
        .gate("Count the values")
        .unwrap_or_else(|| html! { <Counts subject={scene.subject()} verify={scene.framing.is_whole()} /> })
}

#[derive(PartialEq, Properties)]
struct CountsProps {
    subject: Subject,
    verify: bool,
}

#[component]
fn Counts(CountsProps { subject, verify }: &CountsProps) -> Html {
    let counted = use_job(Some(CountCategories { subject: subject.clone(), verify: *verify }));
    let bars = counted.ready().map(|categories| Rc::new(Bars::of_categories(categories)));
    use_figure(bars.clone().map(|bars| ("", bars as _)));
    let Some((categories, bars)) = counted.ready().zip(bars) else {
        return html! { <div class="spacer">{ counted.error.map(|error| alert(&subject.place, &error)) }</div> };
    };
    let total: f64 = bars.0.iter().map(|bar| bar.value).sum();
    let row = |(Bar { name, value, text }, shares): (&Bar, (f64, f64))| {
        html! {
            <tr>
                <th scope="row">{ name }</th>
                <td>{ text }</td>
                <td>{ significant(100.0 * value / total, 3) }{ "%" }</td>
                { bar_cell(shares) }
            </tr>
        }
    };
    let distinct = human::counted(categories.distinct, "different value");
    html! {
        <div class="categories" tabindex="0" role="group" aria-label="Counts">
            <table>
                <caption>
                    { if categories.overflowed { format!("More than {distinct}. These are the commonest of those met first.") } else { distinct } }
                </caption>
                <tbody>{ for bars.0.iter().zip(bars.shares()).map(row) }</tbody>
            </table>
        </div>
    }
}

pub fn bar_cell((start, end): (f64, f64)) -> Html {
    html! { <td><div style={format!("margin-left: {}%; width: {}%", 100.0 * start, 100.0 * (end - start))} /></td> }
}

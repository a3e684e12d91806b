//! Each value with how often it occurs.

use yew::prelude::*;

use super::{Fit, View};
use crate::engine::Subject;
use crate::engine::jobs::CountCategories;
use crate::human::{self, significant};
use crate::model::{DType, Value, cell_count};
use crate::ui::array::{AxisLayout, Scene, array_view};
use crate::ui::controls::alert;
use crate::ui::hooks::use_job;

pub const VIEW: View = View {
    id: "categories",
    title: "Categories",
    fit: |description| {
        let array = description.array.as_ref().filter(|array| cell_count(&array.shape) > Some(1));
        Fit::Possible.when(array.is_some_and(|array| {
            matches!(array.dtype, DType::Bool | DType::Int(_) | DType::Unicode(_) | DType::Bytes(_) | DType::Object)
        }))
    },
    render: |selected| array_view(selected, AxisLayout::Pooled, body),
};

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
    let Some(categories) = counted.ready() else {
        return html! { <div class="spacer">{ counted.error.map(|error| alert(&subject.place, &error)) }</div> };
    };
    let counts = || categories.listed.iter().map(|(_, count)| *count).chain([categories.others]);
    let total = counts().sum::<u64>() as f64;
    let limit = counts().max().unwrap_or(1) as f64;
    let row = |name: String, count: u64| {
        html! {
            <tr>
                <th scope="row">{ name }</th>
                <td>{ human::count(count) }</td>
                <td>{ significant(100.0 * count as f64 / total, 3) }{ "%" }</td>
                <td><div style={format!("width: {}%", 100.0 * count as f64 / limit)} /></td>
            </tr>
        }
    };
    let name = |value: &Value| if value.as_str() == Some("") { "\"\"".to_owned() } else { value.to_string() };
    let distinct = human::counted(categories.distinct, "different value");
    html! {
        <div class="categories" tabindex="0" role="group" aria-label="Counts">
            <table>
                <caption>
                    { if categories.overflowed { format!("More than {distinct}. These are the commonest of those met first.") } else { distinct } }
                </caption>
                <tbody>
                    { for categories.listed.iter().map(|(value, count)| row(name(value), *count)) }
                    if categories.others > 0 { { row("All others".to_owned(), categories.others) } }
                </tbody>
            </table>
        </div>
    }
}

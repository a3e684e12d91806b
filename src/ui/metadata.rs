//! A node's attributes, beside its data.

use yew::prelude::*;

use crate::model::{Attribute, Value};

/// Longer text, such as source code, starts folded.
const MAX_UNFOLDED_LENGTH: usize = 160;
/// More would only slow the page. The command line prints all of it.
const MAX_CHARACTERS: usize = 100_000;

pub fn metadata(attributes: &[Attribute]) -> Html {
    let row = |Attribute { name, value, .. }: &Attribute| {
        let text = Value::Text(value.to_string()).abbreviated(MAX_CHARACTERS).to_string();
        let first_line: String = text.lines().next().unwrap_or_default().chars().take(40).collect();
        html! {
            <div>
                <dt>{ name }</dt>
                <dd>
                    if text.len() > MAX_UNFOLDED_LENGTH {
                        <details><summary>{ first_line }{ "…" }</summary><pre>{ text }</pre></details>
                    } else {
                        { text }
                    }
                </dd>
            </div>
        }
    };
    html! {
        <section class="metadata" aria-label="Metadata" tabindex="0">
            for (section, attributes) in Attribute::by_section(attributes) {
                <div>
                    <h2>{ section.heading() }</h2>
                    <dl>{ for attributes.into_iter().map(row) }</dl>
                </div>
            }
        </section>
    }
}

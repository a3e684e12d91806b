//! A node's facts, beside its data.

use yew::prelude::*;

use crate::model::Fact;

/// Longer text, such as source code, starts folded.
const LONGEST_UNFOLDED: usize = 160;

pub fn metadata(facts: &[Fact]) -> Html {
    let mut sections: Vec<&str> = Vec::new();
    for fact in facts {
        if !sections.contains(&fact.section.as_str()) {
            sections.push(&fact.section);
        }
    }
    let row = |Fact { name, text, .. }: &Fact| {
        let first_line: String = text.lines().next().unwrap_or_default().chars().take(40).collect();
        html! {
            <div>
                <dt>{ name }</dt>
                <dd>
                    if text.len() > LONGEST_UNFOLDED {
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
            for section in sections {
                <div>
                    <h2>{ section }</h2>
                    <dl>{ for facts.iter().filter(|fact| fact.section == section).map(row) }</dl>
                </div>
            }
        </section>
    }
}

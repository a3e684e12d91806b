//! A small nested config, as one document whose parts fold.

use yew::prelude::*;

use super::{Fit, Selected, View, ViewProps};
use crate::analysis::config::Style;
use crate::ui::controls::{button, link};
use crate::ui::keys;
use crate::ui::state::use_store;

pub const VIEW: View = View {
    id: "document",
    title: "Document",
    fit: |description| Fit::Best.when(description.config.is_some() && description.array.is_none()),
    render: |selected| html! { <Document {selected} /> },
};

#[component]
fn Document(ViewProps { selected: Selected { place, description } }: &ViewProps) -> Html {
    let store = use_store();
    let lines = description.config.as_deref().unwrap_or_default();
    let folded = store.get(&keys::FOLDED_LINES).unwrap_or_default();
    let fold = |folded: Vec<usize>| {
        store.setter(move |_| [keys::FOLDED_LINES.to((!folded.is_empty()).then(|| folded.clone()))])
    };

    let mut shown = Vec::new();
    let mut number = 0;
    while let Some(line) = lines.get(number) {
        let is_folded = folded.contains(&number);
        let key = line.path.last().unwrap_or_default();
        let others = folded.iter().copied().filter(|other| *other != number);
        let onclick = fold(others.chain((!is_folded).then_some(number)).collect());
        let field = place.document.at(place.path.join(&line.path));
        shown.push(html! {
            <div style={format!("--depth: {}", line.path.keys().len() - 1)}>
                if line.lines_under > 0 {
                    <button type="button" class="icon" aria-label={format!("Fold {key}")} aria-expanded={(!is_folded).to_string()} {onclick}>
                        <span class="twisty" />
                    </button>
                }
                { link(key, store.selector(field)) }
                <span class="label">{ line.label.as_deref() }</span>
                if is_folded || line.lines_under == 0 { <span class={class_of(line.style)}>{ &line.text }</span> }
            </div>
        });
        number += 1 + if is_folded { line.lines_under } else { 0 };
    }
    let foldable: Vec<usize> = (0..lines.len()).filter(|number| lines[*number].lines_under > 0).collect();
    html! {
        <>
            if !foldable.is_empty() {
                <div class="toolbar">{ button("Fold all", "", fold(foldable)) }{ button("Unfold all", "", fold(Vec::new())) }</div>
            }
            <div class="document">{ for shown }</div>
        </>
    }
}

fn class_of(style: Style) -> &'static str {
    match style {
        Style::Text => "text",
        Style::Number => "number",
        Style::Word => "word",
        Style::List => "list",
        Style::Summary => "summary",
        Style::Failed => "failed",
    }
}

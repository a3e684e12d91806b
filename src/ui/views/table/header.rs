//! The head of a column: what it holds, and its controls.

use yew::prelude::*;

use super::Sheet;
use crate::analysis::table::{ColumnSummary, Spread};
use crate::human;
use crate::model::Value;
use crate::ui::controls::{icon_button, text_box};
use crate::ui::keys;
use crate::view::setting::Key;
use crate::view::table;

const FILTER_HELP: &str = "Type >0.5, 1..9, =train, missing, or text to look for. A leading ! gives the other rows.";

impl Sheet {
    /// `number` is the column's among all of them.
    pub(super) fn header(&self, number: usize, name: &str) -> Html {
        let Self { store, query, .. } = self;
        let summary = self.summary.as_ref().and_then(|summary| summary.columns.get(number)?.1.as_ref());
        let descending = query.sort.as_ref().filter(|sort| sort.column == name).map(|sort| sort.descending);
        let (order, arrow) = match descending {
            None => (None, ""),
            Some(false) => (Some("ascending"), " ↑"),
            Some(true) => (Some("descending"), " ↓"),
        };
        let next_sort = [
            keys::SORT.to((descending != Some(true)).then(|| name.to_owned())),
            keys::DESCENDING.to((descending == Some(false)).then_some(true)),
            keys::ROW.reset(),
        ];
        let hide = table::hide(table::hidden(store.settings()).iter().chain([&name.to_owned()]));
        let filters = query.filters.clone();
        let column = name.to_owned();
        let filter = store.setter(move |text: String| [table::filter(&filters, &column, &text), keys::ROW.reset()]);
        let condition = query.filters.iter().find(|(column, _)| column == name).map_or("", |(_, text)| text);
        let has_numbers = summary.is_some_and(|summary| matches!(summary.spread, Spread::Numbers { .. }));
        // A column whose name is a row number has no path of its own.
        let open = self.store.selector(self.place.child(name));
        let can_open = name.parse::<u64>().is_err();
        html! {
            <div key={name} role="columnheader" aria-sort={order} class={classes!((!self.is_summarised).then_some("partial"))}>
                <div>
                    <button type="button" class="link name" title={format!("Sort by {name}")} onclick={store.setter(move |_| next_sort.clone())}>
                        { format!("{name}{arrow}") }
                    </button>
                    { can_open.then(|| icon_button("↗", &format!("Open {name} as a list"), open)) }
                    { icon_button("×", &format!("Hide {name}"), store.setter(move |_| [hide.clone()])) }
                </div>
                { describe(summary, self.is_summarised) }
                <div title={FILTER_HELP}>
                    { text_box("", &format!("Filter {name}"), condition, filter) }
                    if has_numbers { { self.axis_button(keys::X, name) }{ self.axis_button(keys::Y, name) } }
                </div>
            </div>
        }
    }

    fn axis_button(&self, key: Key<String>, column: &str) -> Html {
        let is_on = self.store.get(&key).as_deref() == Some(column);
        let changes = [key.to((!is_on).then(|| column.to_owned())), keys::BOUNDS.reset()];
        let label = format!("Plot {column} as {}", key.name());
        html! {
            <button
                type="button" aria-pressed={is_on.to_string()} aria-label={label.clone()} title={label}
                onclick={self.store.setter(move |_| changes.clone())}
            >{ key.name() }</button>
        }
    }
}

fn describe(summary: Option<&ColumnSummary>, is_final: bool) -> Html {
    let mut words = summary
        .map(|summary| Vec::from_iter(summary.types.iter().map(|cell_type| cell_type.name())).join(", "))
        .into_iter()
        .filter(|types| !types.is_empty())
        .collect::<Vec<_>>();
    words.extend(
        summary
            .filter(|summary| summary.missing > 0)
            .map(|summary| format!("{} missing", human::count(summary.missing))),
    );
    words.extend((summary.is_some() && !is_final).then(|| "so far".to_owned()));
    let unnamed = |bars: &[u64]| bars.iter().map(|count| (String::new(), *count)).collect();
    let (bars, ends): (Vec<_>, _) = match summary.map_or(&Spread::None, |summary| &summary.spread) {
        Spread::None => Default::default(),
        Spread::Numbers { min, max, bars } => (unnamed(bars), [min, max].map(brief)),
        Spread::Lengths { min, max, bars } => (unnamed(bars), [min.to_string(), human::counted(*max, "character")]),
        Spread::Categories(counts) => {
            let commonest = counts.first().map(|(value, _)| value.to_string()).unwrap_or_default();
            let named = counts.iter().map(|(value, count)| (format!("{value}: "), *count)).collect();
            (named, [commonest, human::counted(counts.len() as u64, "value")])
        }
    };
    let tallest = bars.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    // Even one value among millions leaves a mark.
    let bar = |(name, count): &(String, u64)| {
        let style = format!("height: {}%", (100 * count / tallest).max(6 * u64::from(*count > 0)));
        html! { <i {style} title={format!("{name}{}", human::counted(*count, "row"))} /> }
    };
    let (words, [low, high]) = (words.join(" · "), ends);
    html! {
        <>
            <p title={words.clone()}>{ words }</p>
            <div class="spread" aria-hidden="true">{ for bars.iter().map(bar) }</div>
            <p class="ends"><span>{ low }</span><span>{ high }</span></p>
        </>
    }
}

fn brief(value: &Value) -> String {
    match (value, value.to_string()) {
        (Value::DateTime(..), text) => text.split('T').next().unwrap_or_default().to_owned(),
        (Value::Float(number, _), _) => human::figure(*number),
        (_, text) if text.len() > 10 => value.as_f64().map_or(text, human::figure),
        (_, text) => text,
    }
}

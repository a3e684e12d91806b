//! The controls and the count above a table.

use yew::prelude::*;

use super::Sheet;
use crate::human;
use crate::ui::controls::{button, select, text_box};
use crate::ui::keys;
use crate::view::table;

impl Sheet {
    pub(super) fn controls(&self, hidden: &[String]) -> Html {
        let Self { store, query, .. } = self;
        let find =
            store.setter(|text: String| [keys::FIND.to(Some(text).filter(|text| !text.is_empty())), keys::ROW.reset()]);
        let go = store.setter(|text: String| [keys::ROW.to(text.replace([',', '_', ' '], "").parse().ok())]);
        let heading = (String::new(), format!("{} hidden", human::counted(hidden.len() as u64, "column")));
        let each = hidden.iter().enumerate().map(|(at, name)| (at.to_string(), format!("Show {name}")));
        let options: Vec<_> = [heading, ("all".to_owned(), "Show all".to_owned())].into_iter().chain(each).collect();
        let still_hidden = hidden.to_vec();
        let show = store.setter(move |chosen: String| {
            let kept = |(at, _): &(usize, &String)| chosen != "all" && chosen != at.to_string();
            [table::hide(still_hidden.iter().enumerate().filter(kept).map(|(_, name)| name))]
        });
        let clear = store.setter(|_| [keys::WHERE.reset(), keys::FIND.reset(), keys::ROW.reset()]);
        html! {
            <>
                { text_box("", "Find in all columns", &query.find, find) }
                { text_box("narrow", "Go to row", &store.get(&keys::ROW).map(|row| row.to_string()).unwrap_or_default(), go) }
                if !hidden.is_empty() { <key={hidden.len()}>{ select("Hidden columns", &options, "", show) }</> }
                if query.is_selective() { { button("Clear filters", "", clear) } }
            </>
        }
    }

    pub(super) fn status(&self, selected: Option<u64>, guess: u64) -> Html {
        let whole = self.summary.as_ref().filter(|_| self.is_summarised);
        let rows = match (selected, whole) {
            (Some(count), Some(whole)) if self.query.is_selective() => {
                format!("{} of {}", human::count(count), human::counted(whole.rows, "row"))
            }
            (Some(count), _) => human::counted(count, "row"),
            (None, _) if guess > 0 => format!("About {} rows", human::short_count(guess)),
            (None, _) => String::new(),
        };
        let bad = self.summary.as_ref().and_then(|summary| summary.bad_rows).map(|(count, first)| {
            let to_first = [keys::WHERE.reset(), keys::FIND.reset(), keys::SORT.reset(), keys::ROW.to(first)];
            let text = format!("{} not readable", human::counted(count, "row"));
            button(&text, "Go to the first", self.store.setter(move |_| to_first.clone()))
        });
        html! { <>{ rows }{ bad.unwrap_or_default() }</> }
    }
}

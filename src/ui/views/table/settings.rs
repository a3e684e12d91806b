//! A table's query and hidden columns, as the link holds them.

use crate::analysis::table::{Query, Sort};
use crate::ui::keys;
use crate::ui::setting::{Change, Setting};
use crate::ui::state::Store;

/// Text that can stand in a list or a pair: `~`, `,` and `:` become `~0`, `~2` and `~3`, and no text becomes `~`.
pub struct Escaped(String);

impl Setting for Escaped {
    fn from_text(text: &str) -> Option<Self> {
        Some(Self(if text == "~" { "" } else { text }.replace("~2", ",").replace("~3", ":").replace("~0", "~")))
    }

    fn to_text(&self) -> String {
        if self.0.is_empty() { "~".to_owned() } else { self.0.replace('~', "~0").replace(',', "~2").replace(':', "~3") }
    }
}

pub fn query(store: &Store) -> Query {
    let filters = store.get(&keys::WHERE).into_iter().flatten().map(|(column, text)| (column.0, text.0));
    let descending = store.get(&keys::DESCENDING).unwrap_or(false);
    Query {
        filters: filters.collect(),
        find: store.get(&keys::FIND).unwrap_or_default(),
        sort: store.get(&keys::SORT).map(|column| Sort { column, descending }),
    }
}

/// Gives `column` this condition, or none if it is blank.
pub fn filter(filters: &[(String, String)], column: &str, condition: &str) -> Change {
    let others = filters.iter().filter(|(name, _)| name != column).map(|(name, text)| (name.as_str(), text.as_str()));
    let all = others.chain([(column, condition.trim())]).filter(|(_, text)| !text.is_empty());
    let all: Vec<_> = all.map(|(name, text)| (Escaped(name.to_owned()), Escaped(text.to_owned()))).collect();
    keys::WHERE.to((!all.is_empty()).then_some(all))
}

pub fn hidden(store: &Store) -> Vec<String> {
    store.get(&keys::HIDE).into_iter().flatten().map(|name| name.0).collect()
}

pub fn hide<'a>(columns: impl Iterator<Item = &'a String>) -> Change {
    let all: Vec<_> = columns.cloned().map(Escaped).collect();
    keys::HIDE.to((!all.is_empty()).then_some(all))
}

//! A table's query, hidden columns and plot, as the link holds them.

use super::keys;
use super::plot::Points;
use super::setting::{Change, Setting, Settings};
use crate::analysis::table::{Query, Series, Sort};
use crate::engine::{Operand, Place, Subject};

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

pub fn query(settings: &Settings) -> Query {
    let filters = settings.get(&keys::WHERE).into_iter().flatten().map(|(column, text)| (column.0, text.0));
    let descending = settings.get(&keys::DESCENDING).unwrap_or(false);
    Query {
        filters: filters.collect(),
        find: settings.get(&keys::FIND).unwrap_or_default(),
        sort: settings.get(&keys::SORT).map(|column| Sort { column, descending }),
    }
}

/// Gives `column` this condition, or none if it is blank.
pub fn filter(filters: &[(String, String)], column: &str, condition: &str) -> Change {
    let others = filters.iter().filter(|(name, _)| name != column).map(|(name, text)| (name.as_str(), text.as_str()));
    let all = others.chain([(column, condition.trim())]).filter(|(_, text)| !text.is_empty());
    let all: Vec<_> = all.map(|(name, text)| (Escaped(name.to_owned()), Escaped(text.to_owned()))).collect();
    keys::WHERE.to((!all.is_empty()).then_some(all))
}

pub fn hidden(settings: &Settings) -> Vec<String> {
    settings.get(&keys::HIDE).into_iter().flatten().map(|name| name.0).collect()
}

pub fn hide<'a>(columns: impl Iterator<Item = &'a String>) -> Change {
    let all: Vec<_> = columns.cloned().map(Escaped).collect();
    keys::HIDE.to((!all.is_empty()).then_some(all))
}

/// One column against another, over the rows that the filters select. With no column for x, the row's index stands there.
pub fn points(settings: &Settings, place: &Place) -> Option<Points> {
    let columns = [settings.get(&keys::X), Some(settings.get(&keys::Y)?)];
    let subject = |column| {
        let operand = Operand::Series(Series { column, query: Query { sort: None, ..query(settings) } });
        Subject { operand, ..place.clone().into() }
    };
    Some(Points {
        names: columns.clone().map(|column| column.unwrap_or_else(|| "row".to_owned())),
        is_joined: settings.is_on(&keys::JOIN),
        is_logarithmic: settings.is_on(&keys::LOG_Y),
        ..Points::new(columns.map(subject), settings)
    })
}

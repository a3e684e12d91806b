//! The same field in sibling layers: arrays whose paths differ only in their numbers.

use indexmap::IndexMap;

use super::ArrayRow;
use crate::human;

#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    /// The path with a star for each number that varies: `/h.*.ln_1.weight`.
    pub pattern: String,
    /// In the order of their numbers.
    pub rows: Vec<usize>,
}

/// Those of two or more arrays, in the order of their first rows.
pub fn families(rows: &[ArrayRow]) -> Vec<Family> {
    let paths: Vec<String> = rows.iter().map(|row| row.path.to_string()).collect();
    let mut kin = IndexMap::<_, Vec<usize>>::new();
    for (index, path) in paths.iter().enumerate() {
        kin.entry((pattern(path), rows[index].shape.len())).or_default().push(index);
    }
    let family = |((pattern, _), mut rows): (_, Vec<usize>)| {
        rows.sort_by_cached_key(|row| human::natural_key(&paths[*row]));
        Family { pattern, rows }
    };
    kin.into_iter().filter(|(_, rows)| rows.len() > 1).map(family).collect()
}

/// The first number counts layers, as does any that stands alone. The others are part of a name: `layer*.*.conv2`.
fn pattern(path: &str) -> String {
    let runs: Vec<&str> = human::digit_runs(path).collect();
    let is_number = |at: &usize| runs[*at].starts_with(|first: char| first.is_ascii_digit());
    let stands_alone = |at: &usize| runs[at - 1].ends_with(['.', '/']);
    let first = (1..runs.len()).find(is_number);
    let varies = |at: usize| is_number(&at) && (Some(at) == first || stands_alone(&at));
    runs.iter().enumerate().map(|(at, run)| if varies(at) { "*" } else { run }).collect()
}

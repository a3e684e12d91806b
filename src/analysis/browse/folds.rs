//! Dotted names, such as `blocks.0.attn.W_Q`, seen as nested groups.

use indexmap::IndexMap;

use crate::model::Members;

/// A group this small is read more easily as it is.
const MAX_UNFOLDED: usize = 12;
/// `ln.weight` and `ln.bias` take no more room than their fold would, once open.
const MIN_IN_A_FOLD: usize = 3;

/// What lies directly in a group, or in one of its folds, in the order of first appearance.
pub struct Level {
    pub entries: Vec<FoldEntry>,
    pub has_folds: bool,
}

pub enum FoldEntry {
    /// By its index in the group.
    Member(usize),
    /// The members whose keys begin with `prefix`, which ends in a dot.
    Fold { prefix: String, members: usize },
}

impl Level {
    /// `prefix` is empty for the group itself.
    pub fn new(group: &dyn Members, prefix: &str) -> Self {
        let mut entries = Vec::new();
        // By the next part of the name: the start that all such keys share, and their indexes.
        let mut families: IndexMap<String, (String, Vec<usize>)> = IndexMap::new();
        for index in 0..group.count() {
            let key = group.key(index);
            let Some(rest) = key.strip_prefix(prefix) else { continue };
            match rest.find('.').filter(|_| group.count() > MAX_UNFOLDED && key.parse::<f64>().is_err()) {
                None => entries.push((index, FoldEntry::Member(index))),
                Some(dot) => {
                    let family = families.entry(rest[..=dot].to_owned()).or_insert_with(|| (key.clone(), Vec::new()));
                    let same = family.0.bytes().zip(key.bytes()).take_while(|(own, other)| own == other).count();
                    family.0.truncate(memchr::memrchr(b'.', &key.as_bytes()[..same]).map_or(0, |dot| dot + 1));
                    family.1.push(index);
                }
            }
        }
        for (prefix, indexes) in families.into_values() {
            match indexes.len() {
                members @ MIN_IN_A_FOLD.. => entries.push((indexes[0], FoldEntry::Fold { prefix, members })),
                _ => entries.extend(indexes.into_iter().map(|index| (index, FoldEntry::Member(index)))),
            }
        }
        entries.sort_unstable_by_key(|(index, _)| *index);
        let has_folds = entries.iter().any(|(_, entry)| matches!(entry, FoldEntry::Fold { .. }));
        Self { entries: entries.into_iter().map(|(_, entry)| entry).collect(), has_folds }
    }
}

//! Tells a file that is given again from another of the same name. A browser does not say where either lies.

use super::witness::look_alike;
use super::{at, count_changes, id, location, modified, named};
use crate::engine::Location;

/// The location under which the user last gave this file.
pub fn newest(of: &Location) -> Location {
    match at(of).and_then(|held| held.successor.get()) {
        Some(successor) => newest(&location(successor, &of.name())),
        None => of.clone(),
    }
}

/// Finds the earlier version, if there is one, of each file that has just been `given`. That is never `other`.
pub async fn note_versions(given: &[Location], open: &[Location], other: Option<&Location>) {
    let first_id = given.iter().filter_map(id).min();
    let is_open = |old: &Location| open.iter().any(|own| id(own) == id(old));
    for new in given {
        let mut earlier = named(&new.name());
        earlier.retain(|old| id(old) < first_id && id(old) != other.and_then(id));
        earlier.sort_by_key(|old| !is_open(old));
        let found = earlier_version(new, &earlier, &is_open).await;
        if let Some(old) = found.and_then(at) {
            old.successor.set(id(new));
        }
    }
}

async fn earlier_version<'a>(
    new: &Location,
    namesakes: &'a [Location],
    is_open: &dyn Fn(&Location) -> bool,
) -> Option<&'a Location> {
    for old in namesakes {
        if is_same_file(old, new).await {
            return Some(old);
        }
    }
    for old in namesakes {
        // Nothing tells one folder from another, so one that is closed gives way.
        let is_closed_folder = !is_open(old) && !super::is_file(old);
        if is_closed_folder || count_changes(old).await > 0 {
            return Some(old);
        }
    }
    None
}

async fn is_same_file(old: &Location, new: &Location) -> bool {
    let [Some(old_file), Some(new_file)] = [old, new].map(|location| at(location)?.file.clone()) else { return false };
    modified(old) == modified(new) && look_alike(&old_file, &new_file).await
}

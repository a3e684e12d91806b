//! Tells a file that is given again from another of the same name. A browser does not say where either lies.

use futures::future::join_all;

use super::{Fingerprint, at, count_changes, fingerprint, id, location, named};
use crate::engine::Location;
use crate::sort;

/// The location under which the user last gave this file.
pub fn newest(of: &Location) -> Location {
    match at(of).and_then(|local| local.successor.get()) {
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
        if earlier.len() > 1 {
            join_all(earlier.iter().map(take_fingerprint)).await;
        }
        earlier.retain(|old| id(old) < first_id && id(old) != other.and_then(id));
        sort::by_key(&mut earlier, |old| (!is_open(old)).into());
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
    if let Some(same) = namesakes.iter().find(|old| fingerprint(old).is_some() && fingerprint(old) == fingerprint(new))
    {
        return Some(same);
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

pub async fn take_fingerprint(location: &Location) {
    if let Some(local) = at(location).filter(|local| local.fingerprint.get().is_none())
        && let Some(file) = &local.file
    {
        local.fingerprint.set(Fingerprint::of(file).await);
    }
}

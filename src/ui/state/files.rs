//! The files that a link names, in its order. Other keys know them by number, so one that has yet to be given keeps its
//! place.

use super::absolute;
use crate::engine::Location;
use crate::link::Pairs;
use crate::ui::declared::is_python;
use crate::web::{carried, held};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Files(Vec<File>);

#[derive(Clone, Debug, PartialEq)]
struct File {
    name: String,
    /// When it was last written, if the link says so to tell it from others of its name.
    modified: Option<u64>,
    /// `None` until the user gives it.
    location: Option<Location>,
}

impl File {
    fn at(location: Location) -> Self {
        Self { name: location.name(), modified: None, location: Some(location) }
    }

    fn is_named(&self, name: &str) -> bool {
        self.name == name || unnumbered(&self.name) == name
    }

    fn is_dated_as(&self, location: &Location) -> bool {
        self.modified.is_some() && self.modified == held::modified(location)
    }
}

impl Files {
    /// Those of a link that is followed while these are open.
    pub fn following(&self, pairs: &Pairs) -> Self {
        let times = pairs.iter().find(|(key, _)| key == "modified").map_or("", |(_, text)| text);
        let mut times = times.split(',').map(|time| time.parse().ok());
        let file = |(key, text): &(String, String)| match key.as_str() {
            "src" => Some(File::at(Location::Url(absolute(text)))),
            "data" => Some(carried::hold_data(text)).filter(|location| !is_python(location)).map(File::at),
            "file" => Some(File { name: text.clone(), modified: times.next().flatten(), location: None }),
            _ => None,
        };
        let mut files = Self(pairs.iter().filter_map(file).collect());
        for number in 0..files.0.len() {
            let file = &files.0[number];
            if file.location.is_none() {
                let unused = held::named(&file.name).into_iter().filter(|own| files.number_of(own).is_none());
                let best = unused.min_by_key(|own| (!file.is_dated_as(own), self.number_of(own).is_none()));
                files.0[number].location = best;
            }
        }
        files.number_namesakes();
        files
    }

    pub fn pairs(&self) -> Pairs {
        let mut times = Vec::new();
        let mut pair = |file: &File| match &file.location {
            Some(Location::Url(url)) => ("src", url.clone()),
            Some(location) if let Some(data) = carried::data_of(location) => ("data", data),
            location => {
                let awaits_namesake = self.awaited().contains(&file.name.as_str());
                let has_namesakes = held::named(&file.name).len() > 1;
                let own = location.as_ref().filter(|_| has_namesakes && !awaits_namesake).and_then(held::modified);
                times.push(own.or(file.modified));
                ("file", location.as_ref().map_or_else(|| file.name.clone(), Location::name))
            }
        };
        let pairs = self.0.iter().map(&mut pair).map(|(key, text)| (key.to_owned(), text)).collect::<Pairs>();
        pairs.into_iter().chain(modified_pair(&times)).collect()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Of those that are at hand.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.0.iter().filter_map(|file| file.location.as_ref())
    }

    pub fn awaited(&self) -> Vec<&str> {
        self.0.iter().filter(|file| file.location.is_none()).map(|file| file.name.as_str()).collect()
    }

    pub fn last_awaited(&self) -> Option<usize> {
        self.0.iter().rposition(|file| file.location.is_none())
    }

    pub fn number_of(&self, location: &Location) -> Option<usize> {
        let is_it = |own: &Location| own == location || held::id(own).is_some_and(|id| Some(id) == held::id(location));
        self.0.iter().position(|file| file.location.as_ref().is_some_and(is_it))
    }

    /// Puts a file in the place of its earlier version, or in the one that awaits it, or else last. Gives its number.
    pub fn add(&mut self, location: &Location) -> usize {
        for own in self.0.iter_mut().filter_map(|file| file.location.as_mut()) {
            *own = held::newest(own);
        }
        let number = self.number_of(location).or_else(|| self.fill(location)).unwrap_or_else(|| {
            self.0.push(File::at(location.clone()));
            self.0.len() - 1
        });
        self.number_namesakes();
        number
    }

    pub fn remove(&mut self, number: usize) {
        self.0.remove(number);
        self.number_namesakes();
    }

    fn fill(&mut self, location: &Location) -> Option<usize> {
        let name = location.name();
        let awaiting = (0..self.0.len()).filter(|number| self.0[*number].location.is_none());
        let free = awaiting
            .filter(|number| self.0[*number].is_named(&name))
            .min_by_key(|number| self.0[*number].name != name)?;
        // Its own place may have gone to a namesake that had none, which then moves on.
        let is_own = |file: &File| {
            let is_taken = file.location.as_ref().is_some_and(|other| file.is_dated_as(other));
            file.name == name && file.is_dated_as(location) && !is_taken
        };
        let own = self.0.iter().position(is_own).unwrap_or(free);
        if let Some(displaced) = self.0[own].location.replace(location.clone()) {
            self.0[free].location = Some(displaced);
        }
        Some(own)
    }

    fn number_namesakes(&mut self) {
        let mut names = Vec::new();
        for location in self.0.iter_mut().filter_map(|file| file.location.as_mut()) {
            if let Location::Held { name, namesakes, .. } = location {
                *namesakes = names.iter().filter(|earlier| *earlier == name).count() as u32;
            }
            names.push(location.name());
        }
    }
}

/// The key that tells apart local files of one name, given a time or none for each `file` of the link.
pub fn modified_pair(times: &[Option<u64>]) -> Option<(String, String)> {
    let texts: Vec<String> = times.iter().map(|time| time.map(|time| time.to_string()).unwrap_or_default()).collect();
    times.iter().any(Option::is_some).then(|| ("modified".to_owned(), texts.join(",")))
}

/// Version 0.1 numbered a second file of one name in the link too, as in `run.zanj (2)`.
pub fn unnumbered(name: &str) -> &str {
    let parts = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    parts.filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(name, _)| name)
}

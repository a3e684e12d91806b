//! The files that a link names, in its order. Other keys know them by number, so one that has yet to be given keeps its
//! place.

use std::cmp::Reverse;

use super::absolute;
use crate::engine::Location;
use crate::link::{self, Pairs};
use crate::ui::declared::is_python;
use crate::web::embedded;
use crate::web::local_files::{self, Fingerprint};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkedFiles(Vec<LinkedFile>);

#[derive(Clone, Debug, PartialEq)]
struct LinkedFile {
    name: String,
    /// The link's, which tells it from others of its name.
    fingerprint: Option<Fingerprint>,
    /// `None` until the user gives it.
    location: Option<Location>,
}

impl LinkedFile {
    fn at(location: Location) -> Self {
        Self { name: location.name(), fingerprint: None, location: Some(location) }
    }

    fn is_named(&self, name: &str) -> bool {
        self.name == name || unnumbered(&self.name) == name
    }

    fn likeness(&self, location: &Location) -> u8 {
        self.fingerprint.zip(local_files::fingerprint(location)).map_or(0, |(wanted, own)| wanted.likeness(own))
    }
}

impl LinkedFiles {
    /// Those of a link that is followed while these are open.
    pub fn following(&self, pairs: &Pairs) -> Self {
        let fingerprints = pairs.iter().find(|(key, _)| key == link::key::FINGERPRINTS).map_or("", |(_, text)| text);
        let mut fingerprints = fingerprints.split(',').map(Fingerprint::parse);
        let file = |(key, text): &(String, String)| match key.as_str() {
            link::key::SRC => Some(LinkedFile::at(Location::Url(absolute(text)))),
            link::key::DATA => {
                Some(embedded::hold_data(text)).filter(|location| !is_python(location)).map(LinkedFile::at)
            }
            link::key::FILE => {
                Some(LinkedFile { name: text.clone(), fingerprint: fingerprints.next().flatten(), location: None })
            }
            _ => None,
        };
        let mut files = Self(pairs.iter().filter_map(file).collect());
        for number in 0..files.0.len() {
            let file = &files.0[number];
            if file.location.is_none() {
                let unused = local_files::named(&file.name).into_iter().filter(|own| files.number_of(own).is_none());
                let best = unused.min_by_key(|own| (Reverse(file.likeness(own)), self.number_of(own).is_none()));
                files.0[number].location = best;
            }
        }
        files.number_namesakes();
        files
    }

    pub fn pairs(&self) -> Pairs {
        let mut fingerprints = Vec::new();
        let mut pair = |file: &LinkedFile| match &file.location {
            Some(Location::Url(url)) => (link::key::SRC, url.clone()),
            Some(location) if let Some(data) = embedded::data_of(location) => (link::key::DATA, data),
            location => {
                let awaits_namesake = self.awaited().contains(&file.name.as_str());
                let has_namesakes = local_files::named(&file.name).len() > 1;
                let own =
                    location.as_ref().filter(|_| has_namesakes && !awaits_namesake).and_then(local_files::fingerprint);
                fingerprints.push(own.or(file.fingerprint));
                (link::key::FILE, location.as_ref().map_or_else(|| file.name.clone(), Location::name))
            }
        };
        let pairs = self.0.iter().map(&mut pair).map(|(key, text)| (key.to_owned(), text)).collect::<Pairs>();
        pairs.into_iter().chain(fingerprints_pair(&fingerprints)).collect()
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
        let is_it = |own: &Location| {
            own == location || local_files::id(own).is_some_and(|id| Some(id) == local_files::id(location))
        };
        self.0.iter().position(|file| file.location.as_ref().is_some_and(is_it))
    }

    /// Puts a file in the place of its earlier version, or in the one that awaits it, or else last. Gives its number.
    pub fn add(&mut self, location: &Location) -> usize {
        for own in self.0.iter_mut().filter_map(|file| file.location.as_mut()) {
            *own = local_files::newest(own);
        }
        let number = self.number_of(location).or_else(|| self.fill(location)).unwrap_or_else(|| {
            self.0.push(LinkedFile::at(location.clone()));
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
        // Its own place may have gone to a namesake that is less like it, which then moves on.
        let gain = |number: &usize| {
            let file = &self.0[*number];
            let present = file.location.as_ref().map_or(0, |other| file.likeness(other));
            if file.name == name { file.likeness(location).saturating_sub(present) } else { 0 }
        };
        let own = (0..self.0.len()).filter(|number| gain(number) > 0).min_by_key(|number| Reverse(gain(number)));
        let own = own.unwrap_or(free);
        if let Some(displaced) = self.0[own].location.replace(location.clone()) {
            self.0[free].location = Some(displaced);
        }
        Some(own)
    }

    fn number_namesakes(&mut self) {
        let mut names = Vec::new();
        for location in self.0.iter_mut().filter_map(|file| file.location.as_mut()) {
            if let Location::Local { name, namesakes, .. } = location {
                *namesakes = names.iter().filter(|earlier| *earlier == name).count() as u32;
            }
            names.push(location.name());
        }
    }
}

/// The key that tells apart local files of one name, given a fingerprint or none for each `file` of the link.
pub fn fingerprints_pair(all: &[Option<Fingerprint>]) -> Option<(String, String)> {
    let texts: Vec<String> = all.iter().map(|own| own.map(|own| own.to_string()).unwrap_or_default()).collect();
    all.iter().any(Option::is_some).then(|| (link::key::FINGERPRINTS.to_owned(), texts.join(",")))
}

/// Version 0.1 numbered a second file of one name in the link too, as in `run.zanj (2)`.
pub fn unnumbered(name: &str) -> &str {
    let parts = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    parts.filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(name, _)| name)
}

//! The page's one state, and the reducer that changes it.

mod files;
mod store;

use std::collections::HashMap;
use std::rc::Rc;

use yew::prelude::*;

use self::files::LinkedFiles;
pub use self::files::{fingerprints_pair, unnumbered};
pub use self::store::{Store, use_store};
use super::tree::branches;
use super::{declared, embed, keys};
use crate::engine::{Document, Location, Place};
use crate::link;
use crate::model::FieldPath;
use crate::view::setting::{Change, Key, Setting, SettingScope, Settings};
use crate::web::embedded;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    files: LinkedFiles,
    /// Of files and declarations. They outlast closing, since what the page has kept of a file may be out of date.
    revisions: HashMap<Location, u32>,
    /// Which of the files the selection is in.
    selected: usize,
    /// `None` until it is known where the file opens.
    path: Option<FieldPath>,
    settings: Settings,
    /// The class that the page has picked for the selection's file, where the link names none.
    likeliest_class: Option<String>,
    /// In an embed, which has no history to go back in, the settings of each field on the way to the selection.
    settings_above: Vec<(FieldPath, Settings)>,
    /// The selected array's shape, once it is known.
    shape: Option<Vec<u64>>,
    /// The last array's shape and settings, until the shape of the new selection is known.
    kept_settings: Option<(Vec<u64>, Settings)>,
    /// Whether the last change was the user's own, and so something to go back from.
    pub is_step: bool,
}

pub enum Action {
    /// The link in the address bar has changed.
    Follow(String),
    /// A file that is open already is read afresh.
    Open(Vec<Location>),
    /// Opens files, to compare the last with the first, or with the selection's file if it is the only one.
    Compare(Vec<Location>),
    Close(Location),
    /// Reads the file or the declaration afresh, keeping the view.
    Reload(Location),
    /// With any settings for the new selection.
    Select(Place, Vec<Change>),
    Set(Vec<Change>),
    /// The same by the page itself, and so nothing to go back from.
    Adjust(Vec<Change>),
    /// Where the file opens, for a link with no path.
    Land(FieldPath),
    /// The selection has been read, and has this shape if it is an array.
    Arrive(Option<Vec<u64>>),
    /// The declaration has been read, and this is its class that is most like the data.
    Suggest(String),
}

impl State {
    pub fn from_link(hash: &str) -> Self {
        Self::default().following(hash)
    }

    /// There are none while any file is awaited.
    pub fn documents(&self) -> Vec<Document> {
        let schema = declared::schema(self);
        let unpackings = declared::unpackings(self);
        let document = |location: &Location| Document {
            location: location.clone(),
            revision: self.revision(location),
            schema: schema.clone(),
            unpackings: unpackings.clone(),
        };
        if self.awaited().is_empty() { self.files.locations().map(document).collect() } else { Vec::new() }
    }

    /// The names of the files that the link names but that only the user can give, by dropping them.
    pub fn awaited(&self) -> Vec<&str> {
        self.files.awaited()
    }

    /// Of the open files, and last of their declaration.
    pub fn locations(&self) -> Vec<Location> {
        self.files.locations().cloned().chain(declared::schema(self).map(|schema| schema.location)).collect()
    }

    pub fn revision(&self, location: &Location) -> u32 {
        self.revisions.get(location).copied().unwrap_or(0)
    }

    pub fn document(&self) -> Option<Document> {
        self.documents().into_iter().nth(self.selected)
    }

    pub fn place(&self) -> Option<Place> {
        Some(self.document()?.at(self.path.clone()?))
    }

    /// Whether the settings are those of the selection, rather than waiting to hear its shape.
    pub fn has_arrived(&self) -> bool {
        self.kept_settings.is_none()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn get<T: Setting>(&self, key: &Key<T>) -> Option<T> {
        self.settings.get(key)
    }

    pub fn pairs(&self) -> link::Pairs {
        let declaration = declared::schema(self).and_then(|schema| embedded::data_of(&schema.location));
        let own = [
            (link::key::DATA, declaration),
            ("in", (self.selected > 0).then(|| self.selected.to_string())),
            (link::key::PATH, self.path.as_ref().map(FieldPath::to_string)),
        ];
        let own = own.into_iter().filter_map(|(key, text)| Some((key.to_owned(), text?)));
        self.files.pairs().into_iter().chain(own).chain(self.settings.0.clone()).collect()
    }

    fn following(&self, hash: &str) -> Self {
        let pairs = embedded::completed(link::parse(hash));
        let mut state =
            Self { files: self.files.following(&pairs), revisions: self.revisions.clone(), ..Self::default() };
        for (key, text) in pairs.into_iter().filter(|(key, _)| !link::names_source(key)) {
            match key.as_str() {
                "in" => state.selected = text.parse().ok().filter(|file| *file < state.files.count()).unwrap_or(0),
                link::key::PATH => state.path = Some(FieldPath::typed(&text)),
                _ => _ = state.settings.0.insert(key, text),
            }
        }
        state.shape = self.shape.clone().filter(|_| state.place() == self.place());
        state.likeliest_class = self.likeliest_class.clone().filter(|_| state.document() == self.document());
        state
    }

    fn raise_revision(&mut self, location: &Location) {
        *self.revisions.entry(location.clone()).or_default() += 1;
    }

    /// Another class might fit what is read next, and then its verdict would pass for that of the class in view.
    fn keep_class(&mut self) {
        if let Some(class) = self.likeliest_class.take() {
            self.change(declared::keeping(self, &class));
        }
    }

    fn reload(&mut self, location: &Location) {
        // With several files, each has its own likeliest class.
        if self.files.count() == 1 || self.files.number_of(location).is_none() {
            self.keep_class();
        }
        self.raise_revision(location);
    }

    /// Takes in declarations and files, and gives the numbers of the files.
    fn add(&mut self, mut locations: Vec<Location>) -> Vec<usize> {
        for python in locations.extract_if(.., |location| declared::is_python(location)) {
            self.reload(&python);
            self.change(declared::taking(self, &python));
        }
        let count = self.files.count();
        for location in &locations {
            if self.files.add(location) < count {
                self.reload(location);
            }
        }
        locations.iter().filter_map(|location| self.files.number_of(location)).collect()
    }

    fn open(&mut self, locations: Vec<Location>) {
        let count = self.files.count();
        let was_waiting = !self.awaited().is_empty();
        let numbers = self.add(locations);
        let Some(&first) = numbers.first() else { return };
        if numbers.iter().any(|number| *number < count && (was_waiting || *number == self.selected)) {
            return;
        }
        self.select(first, None);
        // The user has turned to something other than what the link asks for.
        while let Some(number) = self.files.last_awaited() {
            self.close(number);
        }
    }

    fn compare(&mut self, locations: Vec<Location>) {
        let numbers = self.add(locations);
        let is_side = |number: &usize| *number == self.selected || Some(*number) == self.get(&keys::COMPARE);
        let (a, b) = match numbers[..] {
            // They are read afresh, each on its own side.
            _ if numbers.iter().all(is_side) => return,
            [only] => (self.selected, only),
            _ if numbers.contains(&self.selected) => {
                (self.selected, numbers.iter().copied().rfind(|number| !is_side(number)).unwrap_or(self.selected))
            }
            [first, .., last] => (first, last),
            [] => return,
        };
        self.select(a, Some(FieldPath::default()));
        let fields = [0, 1].map(|side| keys::FIELD.numbered(side).reset());
        self.change([&fields[..], &[keys::COMPARE.to(b)]].concat());
    }

    fn close(&mut self, number: usize) {
        self.files.remove(number);
        // They name files by number.
        let b = self.get(&keys::COMPARE).filter(|b| *b != number && self.selected != number);
        let b = b.map(|b| b - usize::from(b > number));
        self.change(vec![keys::OPEN.reset(), keys::CLOSED.reset(), keys::COMPARE.to(b)]);
        if number == self.selected {
            self.path = None;
            self.select(number.saturating_sub(1), None);
        } else if number < self.selected {
            self.selected -= 1;
        }
    }

    fn select(&mut self, file: usize, path: Option<FieldPath>) {
        if (file, &path) == (self.selected, &self.path) && path.is_some() {
            return;
        }
        let next = self.documents().get(file).map(|document| document.at(path.clone().unwrap_or_default()));
        self.change(next.map(|next| branches::before_selecting(self, &next)).unwrap_or_default());
        let returned = self.settings_on_return(path.as_ref());
        self.likeliest_class.take_if(|_| file != self.selected);
        (self.selected, self.path) = (file, path);
        let by_shape = self.settings.0.iter().filter(|(name, _)| keys::scope(name) == SettingScope::Shape);
        let by_shape = Settings::from_iter(by_shape.map(|(name, text)| (name.clone(), text.clone())));
        self.settings.0.retain(|name, _| keys::scope(name) == SettingScope::Page);
        if let Some(shape) = self.shape.take().filter(|_| !by_shape.0.is_empty()) {
            self.kept_settings = Some((shape, by_shape));
        }
        if let Some(settings) = returned {
            self.settings = settings;
            self.kept_settings = None;
        }
    }

    /// Notes the settings of the selection, and gives those that `next` had if an embed is going back up to it.
    fn settings_on_return(&mut self, next: Option<&FieldPath>) -> Option<Settings> {
        let next = next.filter(|_| embed::is_embedded(self))?;
        self.settings_above.extend(self.path.clone().map(|path| (path, self.settings.clone())));
        self.settings_above.retain(|(path, _)| next.starts_with(path));
        self.settings_above.pop_if(|(path, _)| path == next).map(|(_, settings)| settings)
    }

    fn change(&mut self, changes: Vec<Change>) {
        self.settings.change(changes);
    }
}

/// A `src` may be relative to the page, which a worker does not know.
pub fn absolute(src: &str) -> String {
    let page = gloo::utils::window().location().href().unwrap_or_default();
    let is_absolute = crate::source::Address::is_url(src);
    web_sys::Url::new_with_base(src, &page)
        .ok()
        .filter(|_| !is_absolute)
        .map_or_else(|| src.to_owned(), |url| url.href())
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let is_step = matches!(
            action,
            Action::Open(_) | Action::Compare(_) | Action::Close(_) | Action::Select(..) | Action::Set(_)
        );
        let mut state = (*self).clone();
        match action {
            Action::Follow(hash) => state = self.following(&hash),
            Action::Open(locations) if self.get(&keys::COMPARE).is_none() || !self.awaited().is_empty() => {
                state.open(locations)
            }
            Action::Open(locations) | Action::Compare(locations) => state.compare(locations),
            Action::Close(location) => {
                self.files.number_of(&location).into_iter().for_each(|number| state.close(number))
            }
            Action::Reload(location) => state.reload(&location),
            Action::Select(Place { document, path }, changes) => {
                state.select(self.files.number_of(&document.location).unwrap_or(self.selected), Some(path));
                state.kept_settings.take_if(|_| !changes.is_empty());
                state.change(changes);
            }
            Action::Set(changes) | Action::Adjust(changes) => state.change(changes),
            Action::Land(path) => _ = state.path.get_or_insert(path),
            Action::Arrive(shape) => {
                let kept = state.kept_settings.take().filter(|(own, _)| Some(own) == shape.as_ref());
                state.settings.0.extend(kept.into_iter().flat_map(|(_, settings)| settings.0));
                state.shape = shape;
            }
            Action::Suggest(class) => state.likeliest_class = Some(class),
        }
        let open = state.locations();
        for closed in self.locations().iter().filter(|location| !open.contains(location)) {
            state.raise_revision(closed);
        }
        if state == *self { self } else { Rc::new(State { is_step, ..state }) }
    }
}

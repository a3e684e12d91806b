//! How the link names a declaration and the arrays to unpack. Both hold for every open file.

use crate::engine::{Location, Schema};
use crate::schema::{ClassChoice, Unpacking};
use crate::ui::keys;
use crate::ui::state::{State, absolute, unnumbered};
use crate::view::setting::Change;
use crate::web::local_files;

pub fn is_python(location: &Location) -> bool {
    local_files::is_file(location) && location.name().to_ascii_lowercase().ends_with(".py")
}

pub fn schema(state: &State) -> Option<Schema> {
    let local = state.get(&keys::SCHEMA_FILE);
    let url = state.get(&keys::SCHEMA);
    let (file, class) = Schema::split(local.as_ref().or(url.as_ref())?);
    let location =
        if local.is_some() { local_files::named(unnumbered(file)).pop()? } else { Location::Url(absolute(file)) };
    Some(Schema { revision: state.revision(&location), location, class: class.unwrap_or(ClassChoice::Likeliest) })
}

/// Makes a dropped file the declaration. If it has the name of the one in the link, the link's class stands.
pub fn taking(state: &State, python: &Location) -> Vec<Change> {
    let name = python.name();
    let class_for = |text: String, name_of: fn(&str) -> String| match Schema::split(&text) {
        (file, Some(ClassChoice::Named(class))) if name_of(file) == name => Some(format!(":{class}")),
        _ => None,
    };
    let class = match state.get(&keys::SCHEMA_FILE) {
        Some(text) => class_for(text, |file| unnumbered(file).to_owned()),
        None => state.get(&keys::SCHEMA).and_then(|text| class_for(text, |url| Location::Url(absolute(url)).name())),
    };
    vec![keys::SCHEMA_FILE.to(format!("{name}{}", class.unwrap_or_default())), keys::SCHEMA.reset()]
}

/// Makes the link name `class`, unless it names one already.
pub fn keeping(state: &State, class: &str) -> Vec<Change> {
    let unnamed = schema(state).filter(|schema| schema.class == ClassChoice::Likeliest);
    unnamed.into_iter().flat_map(|schema| choosing(&schema.location, class)).collect()
}

pub fn choosing(location: &Location, class: &str) -> [Change; 1] {
    match location {
        Location::Url(url) => [keys::SCHEMA.to(format!("{url}:{class}"))],
        local => [keys::SCHEMA_FILE.to(format!("{}:{class}", local.name()))],
    }
}

pub fn unpackings(state: &State) -> Vec<Unpacking> {
    let settings = (0..).map_while(|number| state.get(&keys::UNPACK.numbered(number)));
    settings.map(|(bits, (shape, path))| Unpacking { path, bits: bits.clamp(1, 32) as u32, shape }).collect()
}

/// For a list that is at most one shorter than it was.
pub fn unpacking(all: Vec<Unpacking>) -> Vec<Change> {
    let settings = all.into_iter().map(|Unpacking { path, bits, shape }| Some((bits.into(), (shape, path))));
    settings.chain([None]).enumerate().map(|(number, setting)| keys::UNPACK.numbered(number).to(setting)).collect()
}

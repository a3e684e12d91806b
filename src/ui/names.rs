//! Long dotted names in a narrow column. What the rows in view share gives way first, and what tells them apart stays.

use yew::prelude::*;

const SEPARATORS: [char; 2] = ['.', '/'];
/// A shorter name is simply cut at its end.
const MIN_LENGTH: usize = 28;
/// These say what a field is, as `to_q.weight` does.
const LAST_PARTS: usize = 2;

/// The parts that every long name among some has.
pub struct SharedParts(Vec<String>);

impl SharedParts {
    pub fn of(names: &mut dyn Iterator<Item = String>) -> Self {
        let mut long = names.filter(|name| name.len() >= MIN_LENGTH);
        let mut shared: Vec<String> = parts(&long.next().unwrap_or_default()).map(str::to_owned).collect();
        long.for_each(|name| shared.retain(|own| parts(&name).any(|part| part == own)));
        Self(shared)
    }

    /// All of `name`, in pieces that the style sheet shrinks by their class.
    pub fn fitted(&self, name: &str) -> Html {
        let count = parts(name).count();
        if name.len() < MIN_LENGTH || count <= LAST_PARTS {
            return name.into();
        }
        let mut pieces: Vec<(&str, String)> = Vec::new();
        for (number, part) in parts(name).enumerate() {
            let class = match part {
                _ if part.trim_end_matches(SEPARATORS).bytes().all(|byte| byte.is_ascii_digit()) => "numeral",
                _ if number + LAST_PARTS >= count => "last",
                _ if self.0.iter().any(|own| own == part) => "shared",
                _ => "own",
            };
            match pieces.last_mut().filter(|(last, _)| *last == class && class != "own") {
                Some((_, text)) => text.push_str(part),
                None => pieces.push((class, part.to_owned())),
            }
        }
        let piece = |(class, text): (&'static str, String)| html! { <span {class}>{ text }</span> };
        html! { <span class="fitted">{ for pieces.into_iter().map(piece) }</span> }
    }

    pub fn link(&self, name: &str, onclick: Callback<MouseEvent>) -> Html {
        html! { <button type="button" class="link" {onclick}>{ self.fitted(name) }</button> }
    }
}

/// Each with the separator after it.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split_inclusive(SEPARATORS)
}

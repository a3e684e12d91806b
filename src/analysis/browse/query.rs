//! What was typed into the search box: words that must each be part of a path, a dtype or a shape.

use crate::model::Outline;

/// One bit for each word.
pub type Words = u32;

pub struct SearchQuery(Vec<String>);

impl SearchQuery {
    /// Shapes may be typed as `12x768`, `12 × 768` or `(12, 768)`.
    pub fn new(text: &str) -> Self {
        let text = text.to_lowercase().replace('×', " x ").replace(',', ", ");
        let is_shape = |word: &str| word.split('x').all(|length| length.parse::<u64>().is_ok());
        let mut words = Vec::<String>::new();
        let mut continues = false;
        for typed in text.split(|mark: char| mark.is_whitespace() || "/()[]".contains(mark)) {
            let word = typed.trim_end_matches(',');
            match words.last_mut().filter(|last| is_shape(last)) {
                _ if word.is_empty() => continue,
                Some(_) if word == "x" => {}
                Some(last) if continues && is_shape(word) => last.extend(["x", word]),
                _ => words.push(word.to_owned()),
            }
            continues = word == "x" || typed.ends_with(',');
        }
        words.truncate(Words::BITS as usize - 1);
        Self(words)
    }

    pub fn all(&self) -> Words {
        (1 << self.0.len()) - 1
    }

    /// `name` is in lower case.
    pub fn in_name(&self, name: &str) -> Words {
        self.matching(|word| name.contains(word))
    }

    /// How many words have been met in their order after `name` too, if `met` were before it. A number must be whole.
    pub fn met_in_order(&self, mut name: &str, mut met: usize) -> usize {
        while let Some(word) = self.0.get(met) {
            let is_digit = |letter: char| letter.is_ascii_digit();
            let is_whole = |at: &usize| {
                let is_joined_before = word.starts_with(is_digit) && name[..*at].ends_with(is_digit);
                let is_joined_after = word.ends_with(is_digit) && name[at + word.len()..].starts_with(is_digit);
                !is_joined_before && !is_joined_after
            };
            let Some(at) = name.match_indices(word.as_str()).map(|(at, _)| at).find(is_whole) else { break };
            name = &name[at + word.len()..];
            met += 1;
        }
        met
    }

    pub fn word_count(&self) -> usize {
        self.0.len()
    }

    pub fn has_number(&self) -> bool {
        self.0.iter().any(|word| word.contains(|letter: char| letter.is_ascii_digit()))
    }

    /// Lengths match whole, so that 64 does not find 640.
    pub fn in_traits(&self, Traits { type_names, shape }: &Traits) -> Words {
        self.matching(|word| match word.starts_with(|first: char| first.is_ascii_digit()) {
            true => shape.contains(&format!("x{}x", word.trim_end_matches('x'))),
            false => word.len() > 1 && type_names.contains(word),
        })
    }

    fn matching(&self, matches: impl Fn(&str) -> bool) -> Words {
        self.0.iter().enumerate().map(|(bit, word)| Words::from(matches(word)) << bit).sum()
    }
}

/// What a field is found by, besides its name.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Traits {
    /// `float32 f32`, or a class.
    pub type_names: String,
    /// `x12x768x`
    pub shape: String,
}

impl From<&Outline> for Traits {
    fn from(outline: &Outline) -> Self {
        let dtype = outline.dtype.iter().flat_map(|dtype| [dtype.to_string(), dtype.short_name()]);
        let type_names = dtype.chain(outline.label.clone()).collect::<Vec<_>>().join(" ").to_lowercase();
        Self { type_names, shape: outline.shape.iter().fold("x".to_owned(), |text, length| format!("{text}{length}x")) }
    }
}

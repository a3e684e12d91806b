//! The Python literals that describe arrays: an npy header, or a dtype as NumPy prints it.

use crate::{Error, Result, limits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Int(i128),
    Text(String),
    /// Unquoted: `True`, `None`, `numpy.record`.
    Name(String),
    List(Vec<Literal>),
    Tuple(Vec<Literal>),
    Dict(Vec<(Literal, Literal)>),
}

impl Literal {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser { rest: text };
        let literal = parser.literal(0)?;
        if parser.rest.trim().is_empty() { Ok(literal) } else { Err(parser.unexpected()) }
    }

    /// A dict's value.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Dict(entries) = self else { return None };
        entries.iter().rev().find(|(own, _)| own.as_text() == Some(key)).map(|(_, value)| value)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_count(&self) -> Option<u64> {
        if let Self::Int(number) = self { u64::try_from(*number).ok() } else { None }
    }

    pub fn as_flag(&self) -> Option<bool> {
        match self {
            Self::Name(name) if name == "True" || name == "False" => Some(name == "True"),
            _ => None,
        }
    }

    /// Of a list or a tuple.
    pub fn as_items(&self) -> Option<&[Self]> {
        if let Self::List(items) | Self::Tuple(items) = self { Some(items) } else { None }
    }

    /// Several lengths, or one on its own.
    pub fn as_shape(&self) -> Option<Vec<u64>> {
        self.as_items().unwrap_or(std::slice::from_ref(self)).iter().map(Self::as_count).collect()
    }
}

impl From<&serde_json::Value> for Literal {
    fn from(json: &serde_json::Value) -> Self {
        match json {
            serde_json::Value::String(text) => Self::Text(text.clone()),
            serde_json::Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            other => other.as_i64().map_or_else(|| Self::Name(other.to_string()), |number| Self::Int(number.into())),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn literal(&mut self, depth: usize) -> Result<Literal> {
        limits::check_nesting(depth)?;
        if self.eat('[') {
            Ok(Literal::List(self.separated(']', |parser| parser.literal(depth + 1))?))
        } else if self.eat('(') {
            Ok(Literal::Tuple(self.separated(')', |parser| parser.literal(depth + 1))?))
        } else if self.eat('{') {
            Ok(Literal::Dict(self.separated('}', |parser| parser.entry(depth + 1))?))
        } else {
            self.atom()
        }
    }

    fn entry(&mut self, depth: usize) -> Result<(Literal, Literal)> {
        let key = self.literal(depth)?;
        if self.eat(':') { Ok((key, self.literal(depth)?)) } else { Err(self.unexpected()) }
    }

    fn separated<T>(&mut self, close: char, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') && !self.rest.starts_with(close) {
                return Err(self.unexpected());
            }
        }
        Ok(items)
    }

    fn atom(&mut self) -> Result<Literal> {
        let after = self.rest.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || "_.-".contains(next));
        let word = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        // Python 2 puts `u` before text and `L` after integers.
        match (word, self.rest.chars().next()) {
            ("" | "u" | "b", Some(quote @ ('\'' | '"'))) => self.quoted(quote).map(Literal::Text),
            ("", _) => Err(self.unexpected()),
            _ => Ok(word.trim_end_matches('L').parse().map_or_else(|_| Literal::Name(word.to_owned()), Literal::Int)),
        }
    }

    fn quoted(&mut self, quote: char) -> Result<String> {
        let mut characters = self.rest[1..].chars();
        let mut text = String::new();
        loop {
            match characters.next() {
                Some('\\') => text.push(unescape(&mut characters).ok_or_else(|| self.unexpected())?),
                Some(character) if character == quote => break,
                Some(character) => text.push(character),
                None => return Err(self.unexpected()),
            }
        }
        self.rest = characters.as_str();
        Ok(text)
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn unexpected(&self) -> Error {
        let next: String = self.rest.chars().take(20).collect();
        let cause = if next.is_empty() { "it ends early".to_owned() } else { format!("it cannot go on with {next:?}") };
        Error::malformed("as a Python literal", cause)
    }
}

/// What follows a backslash, for the escapes that `repr` writes.
pub fn unescape(characters: &mut impl Iterator<Item = char>) -> Option<char> {
    let digits = match characters.next()? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        itself @ ('\\' | '\'' | '"') => return Some(itself),
        _ => return None,
    };
    let code = (0..digits).try_fold(0, |code, _| Some((code << 4) | characters.next()?.to_digit(16)?))?;
    Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
}

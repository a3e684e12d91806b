//! How Python reaches a node. Steps are chained from a `pathlib.Path` of the file down to the node.

use std::fmt::Write;

/// Turns the expression so far, X, into `before` + X + `after`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PythonStep {
    /// Whole lines that must come first, such as imports.
    pub setup: Vec<String>,
    pub before: String,
    pub after: String,
    /// Whether it can run code from the file.
    pub unpickles: bool,
    /// Whether the arrays from here on may refuse a negative step, as PyTorch's and Zarr's do.
    pub steps_forward_only: bool,
    /// If the step reads files beside X: those among them that it opens by name rather than through `X.parent`.
    pub neighbours: Option<Vec<String>>,
}

impl PythonStep {
    /// Any text from a file must have gone through [`python_string`].
    pub fn new(setup: &[&str], before: &str, after: &str) -> Self {
        let setup = setup.iter().map(|line| (*line).to_owned()).collect();
        Self { setup, before: before.to_owned(), after: after.to_owned(), ..Self::default() }
    }

    pub fn reading_neighbours(self, by_name: Vec<String>) -> Self {
        Self { neighbours: Some(by_name), ..self }
    }

    pub fn any_reads_neighbours(steps: &[Self]) -> bool {
        steps.iter().any(|step| step.neighbours.is_some())
    }

    /// `X["key"]`
    pub fn key(key: &str) -> Self {
        Self::new(&[], "", &format!("[{}]", python_string(key)))
    }

    /// `(X / "name")`, which suits both `pathlib.Path` and `zipfile.Path`.
    pub fn member(name: &str) -> Self {
        Self::new(&[], "(", &format!(" / {})", python_string(name)))
    }
}

/// A string literal that is safe to paste: one line, with nothing invisible in it.
pub fn python_string(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        let _ = match character {
            '"' | '\\' => write!(literal, "\\{character}"),
            ' '..='~' => write!(literal, "{character}"),
            _ if character.is_alphanumeric() => write!(literal, "{character}"),
            '\0'..='\u{ffff}' => write!(literal, "\\u{:04x}", u32::from(character)),
            _ => write!(literal, "\\U{:08x}", u32::from(character)),
        };
    }
    literal + "\""
}

/// Whether it can follow a dot as it is. Python normalises letters beyond ASCII.
pub fn is_python_name(name: &str) -> bool {
    const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
        finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == name)
}

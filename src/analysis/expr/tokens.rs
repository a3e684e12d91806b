//! The text of an expression, cut into Python's tokens.

use std::ops::Range;

use num_complex::Complex64;

use super::Constant;
use super::constant::too_large;
use super::parse::mistake;
use crate::Result;

/// Longer ones come first.
const SIGNS: [&str; 27] = [
    "...", "**", "//", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%", "@", "<", ">", "&", "|", "^", "~", "(", ")",
    "[", "]", ",", ":", ".", "=",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Number(Constant),
    Text(String),
    Sign(&'static str),
    End,
}

/// Each with its bytes in `text`. The last is [`Token::End`].
pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let starts_number = rest.trim_start_matches('.').starts_with(|digit: char| digit.is_ascii_digit());
        let (token, length) = match first {
            '"' | '\'' => quoted(rest, first),
            _ if starts_number && !rest.starts_with("..") => number(rest),
            _ if is_in_name(first) => {
                let length = rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len());
                (Ok(Token::Name(&rest[..length])), length)
            }
            _ => match SIGNS.into_iter().find(|sign| rest.starts_with(sign)) {
                Some(sign) => (Ok(Token::Sign(sign)), sign.len()),
                None => (Err("this sign has no meaning here".to_owned()), first.len_utf8()),
            },
        };
        let bytes = start..start + length;
        tokens.push((token.map_err(|cause| mistake(text, bytes.clone(), cause))?, bytes));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The token at the start of some text, or why there is none, and its length.
type Scanned<'a> = (Result<Token<'a>, String>, usize);

fn number(text: &str) -> Scanned<'_> {
    let goes_on = |(at, letter): &(usize, char)| {
        is_in_name(*letter) || *letter == '.' || ("+-".contains(*letter) && text[..*at].ends_with(['e', 'E']))
    };
    let length = text.char_indices().find(|next| !goes_on(next)).map_or(text.len(), |(at, _)| at);
    let digits = text[..length].replace('_', "");
    let float = |digits: &str| digits.parse::<f64>().map_err(|_| "this is not a number".to_owned());
    let constant = match digits.strip_suffix(['j', 'J']) {
        Some(imaginary) => float(imaginary).map(|imaginary| Complex64::new(0.0, imaginary).into()),
        None if digits.bytes().all(|digit| digit.is_ascii_digit()) => {
            digits.parse().map(Constant::Int).map_err(|_| too_large().to_string())
        }
        None => float(&digits).map(Constant::from),
    };
    (constant.map(Token::Number), length)
}

/// With the escapes that [`crate::model::python_string`] writes.
fn quoted(text: &str, quote: char) -> Scanned<'_> {
    let mut content = String::new();
    let mut letters = text[1..].chars();
    while let Some(letter) = letters.next() {
        let meant = match letter {
            '\\' => escaped(&mut letters),
            _ if letter == quote => return (Ok(Token::Text(content)), text.len() - letters.as_str().len()),
            _ => Some(letter),
        };
        match meant {
            Some(meant) => content.push(meant),
            None => return (Err("write a backslash as two".to_owned()), text.len() - letters.as_str().len()),
        }
    }
    (Err("this text has no closing quote".to_owned()), text.len())
}

fn escaped(letters: &mut std::str::Chars<'_>) -> Option<char> {
    let digits = match letters.next()? {
        own @ ('\\' | '"' | '\'') => return Some(own),
        'n' => return Some('\n'),
        't' => return Some('\t'),
        'u' => 4,
        'U' => 8,
        _ => return None,
    };
    char::from_u32(u32::from_str_radix(&letters.take(digits).collect::<String>(), 16).ok()?)
}

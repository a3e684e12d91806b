//! Steps through JSON text. jiter reads the numbers and the escapes. The brackets are followed here, because jiter
//! stops at a depth of 200 and gives up on a whole document for one lone surrogate.

use std::borrow::Cow;
use std::ops::Range;

use jiter::{Jiter, NumberAny, NumberInt};

use super::fault::{Cause, SyntaxFault};
use crate::format::text::not_utf8;
use crate::model::Value;
use crate::{Error, limits};

pub type Parsed<T> = Result<T, SyntaxFault>;

pub struct Cursor<'a> {
    text: &'a [u8],
    pub at: usize,
    /// Where each list or object began that a skip has entered and not yet left.
    open: Vec<usize>,
}

/// A string as it is written, with its quotes.
#[derive(Clone, Copy)]
pub struct Quoted<'a> {
    text: &'a [u8],
    has_escapes: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, open: Vec::new() }
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Parsed<u8> {
        while let Some(&byte) = self.text.get(self.at) {
            if byte > b' ' || !matches!(byte, b' ' | b'\t' | b'\n' | b'\r') {
                return Ok(byte);
            }
            self.at += 1;
        }
        Err(self.fault(Cause::Ended))
    }

    /// Steps into a list or an object, and says whether it holds anything.
    #[inline]
    pub fn enter(&mut self, closer: u8) -> Parsed<bool> {
        self.at += 1;
        let is_empty = self.peek()? == closer;
        self.at += usize::from(is_empty);
        Ok(!is_empty)
    }

    /// Steps over what follows an item, and says whether there is another.
    #[inline]
    pub fn another(&mut self, closer: u8) -> Parsed<bool> {
        let byte = self.peek()?;
        if byte != b',' && byte != closer {
            return Err(self.fault(Cause::NoComma));
        }
        self.at += 1;
        Ok(byte == b',')
    }

    /// A key and its colon.
    #[inline]
    pub fn key(&mut self) -> Parsed<Quoted<'a>> {
        if self.peek()? != b'"' {
            return Err(self.fault(Cause::NoKey));
        }
        let key = self.string()?;
        if self.peek()? != b':' {
            return Err(self.fault(Cause::NoColon));
        }
        self.at += 1;
        Ok(key)
    }

    /// Steps over `expected`, if exactly that comes next.
    #[inline]
    pub fn take(&mut self, expected: &[u8]) -> bool {
        let is_next = self.text[self.at..].starts_with(expected);
        self.at += if is_next { expected.len() } else { 0 };
        is_next
    }

    /// The cursor must be on the opening quote.
    #[inline]
    pub fn string(&mut self) -> Parsed<Quoted<'a>> {
        let start = self.at;
        let mut end = self.at + 1;
        let mut has_escapes = false;
        while let Some(ahead) = self.text.get(end..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
            end += ahead + 1;
            if self.text[end - 1] == b'"' {
                self.at = end;
                return Ok(Quoted { text: &self.text[start..end], has_escapes });
            }
            has_escapes = true;
            end += 1;
        }
        Err(SyntaxFault { at: self.text.len(), cause: Cause::Ended })
    }

    /// A number, `true`, `false` or `null`.
    #[inline]
    pub fn word(&mut self) -> Parsed<Value> {
        let first = self.peek()?;
        if !matches!(first, b't' | b'f' | b'n') {
            let mut jiter = Jiter::new(&self.text[self.at..]).with_allow_inf_nan();
            let number = match jiter.known_number(jiter::Peek::new(first)) {
                Ok(NumberAny::Int(NumberInt::Int(number))) => Value::Int(number.into()),
                Ok(NumberAny::Float(number)) => Value::float(number),
                _ => return self.long_integer(),
            };
            self.at += jiter.current_index();
            return Ok(number);
        }
        match first {
            b't' if self.take(b"true") => Ok(Value::Bool(true)),
            b'f' if self.take(b"false") => Ok(Value::Bool(false)),
            b'n' if self.take(b"null") => Ok(Value::Null),
            _ => Err(self.bad_word()),
        }
    }

    #[inline]
    fn skip_word(&mut self, first: u8) -> Parsed<()> {
        let mut jiter = Jiter::new(&self.text[self.at..]).with_allow_inf_nan();
        match jiter.known_skip(jiter::Peek::new(first)) {
            Ok(()) => self.at += jiter.current_index(),
            Err(_) => _ = self.long_integer()?,
        }
        Ok(())
    }

    #[cold]
    fn long_integer(&mut self) -> Parsed<Value> {
        let rest = &self.text[self.at..];
        let sign = usize::from(rest.starts_with(b"-"));
        let digits = rest[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if digits < 19 || rest[sign] == b'0' {
            return Err(self.bad_word());
        }
        self.at += sign + digits;
        Ok(Value::integer(&String::from_utf8_lossy(&rest[..sign + digits])))
    }

    /// A word that runs to the end of the text may only be cut short.
    fn bad_word(&self) -> SyntaxFault {
        let rest = &self.text[self.at..];
        let is_cut = ["true", "false", "null", "NaN", "Infinity", "-Infinity"]
            .iter()
            .any(|word| word.as_bytes().starts_with(rest))
            || rest.iter().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte));
        self.fault(if is_cut { Cause::Ended } else { Cause::NoValue })
    }

    /// Steps over one value, checking it, and gives its text.
    #[inline]
    pub fn skip(&mut self) -> Parsed<&'a [u8]> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => _ = self.string()?,
            b'[' | b'{' => _ = self.skip_until(usize::MAX, &mut |_| {})?,
            _ => self.skip_word(first)?,
        }
        Ok(&self.text[start..self.at])
    }

    /// As [`Self::skip`], but pauses once it is past `pause`, and tells `closed` of each list and object that it leaves.
    /// Says whether it has finished; if not, call it again.
    pub fn skip_until(&mut self, pause: usize, closed: &mut dyn FnMut(Range<usize>)) -> Parsed<bool> {
        while self.at < pause {
            match self.peek()? {
                b'"' => _ = self.string()?,
                opener @ (b'[' | b'{') => {
                    if self.open.len() == limits::NESTING {
                        return Err(self.fault(Cause::TooDeep));
                    }
                    let start = self.at;
                    if self.enter(closer_of(opener))? {
                        self.open.push(start);
                        self.skip_key_in(opener)?;
                        continue;
                    }
                }
                first => self.skip_word(first)?,
            }
            loop {
                let Some(&start) = self.open.last() else { return Ok(true) };
                if self.another(closer_of(self.text[start]))? {
                    self.skip_key_in(self.text[start])?;
                    break;
                }
                self.open.pop();
                closed(start..self.at);
            }
        }
        Ok(false)
    }

    #[inline]
    fn skip_key_in(&mut self, opener: u8) -> Parsed<()> {
        if opener == b'{' { self.key().map(drop) } else { Ok(()) }
    }

    /// Refuses anything but white space.
    pub fn finish(&mut self) -> Parsed<()> {
        self.peek().map_or(Ok(()), |_| Err(self.fault(Cause::MoreText)))
    }

    fn fault(&self, cause: Cause) -> SyntaxFault {
        SyntaxFault { at: self.at, cause }
    }
}

fn closer_of(opener: u8) -> u8 {
    if opener == b'[' { b']' } else { b'}' }
}

impl<'a> Quoted<'a> {
    #[inline]
    pub fn decode(self) -> crate::Result<Cow<'a, str>> {
        let plain = std::str::from_utf8(self.as_written()).map_err(|_| not_utf8())?;
        if !self.has_escapes {
            return Ok(plain.into());
        }
        match Jiter::new(self.text).known_str() {
            Ok(text) => Ok(text.to_owned().into()),
            Err(_) => {
                let shown = Value::Text(plain.to_owned()).abbreviated(80);
                Err(Error::malformed("text", format!("it has a lone surrogate or a bad escape: \"{shown}\"")))
            }
        }
    }

    /// A key that cannot be decoded stays as it is written, so that its value can still be reached.
    pub fn name(self) -> Cow<'a, str> {
        self.decode().unwrap_or_else(|_| String::from_utf8_lossy(self.as_written()))
    }

    pub fn is(self, name: &str) -> bool {
        if self.has_escapes { self.name() == name } else { self.as_written() == name.as_bytes() }
    }

    pub fn with_quotes(self) -> &'a [u8] {
        self.text
    }

    /// Without the quotes.
    pub fn as_written(self) -> &'a [u8] {
        &self.text[1..self.text.len() - 1]
    }
}

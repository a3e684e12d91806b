//! Opcodes and their arguments, as Python's `pickletools` documents them.

use super::blob::{self, Blob};
use super::object::{Object, PickleItem};
use super::{changed_line_ends, malformed};
use crate::format::numpy::unescape;
use crate::model::Value;
use crate::{Error, Result};

pub enum Op {
    Push(PickleItem),
    Make(Object),
    /// So many bytes follow.
    Payload(Payload, u64),
    Mark,
    Pop,
    PopToMark,
    Duplicate,
    /// With no slot, into the next one.
    Remember(Option<u64>),
    Recall(u64),
    /// Makes a container of so many items, or of all since the mark.
    Collect(fn(Vec<PickleItem>) -> Object, Option<usize>),
    Append(Option<usize>),
    Assign(Option<usize>),
    StackGlobal,
    Reduce,
    New {
        has_keywords: bool,
    },
    /// Python 2's old classes. The class is named here, or else is the first item since the mark.
    Instance(Option<String>),
    Build,
    /// With its identifier, unless that is on the stack.
    Persistent(Option<String>),
    Protocol(u8),
    Nothing,
    Stop,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Payload {
    Text,
    Bytes,
    OldText,
    Integer,
}

/// Why an opcode could not be decoded.
enum Halt {
    NeedsMore,
    Failed(Box<Error>),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// The first opcode and its length, or `None` if `bytes` ends within it.
pub fn decode(bytes: &[u8]) -> Result<Option<(Op, usize)>> {
    let mut reader = ArgumentReader(bytes);
    match reader.op() {
        Ok(op) => Ok(Some((op, bytes.len() - reader.0.len()))),
        Err(Halt::NeedsMore) => Ok(None),
        Err(Halt::Failed(error)) => Err(*error),
    }
}

struct ArgumentReader<'a>(&'a [u8]);

impl<'a> ArgumentReader<'a> {
    fn op(&mut self) -> Result<Op, Halt> {
        let [code] = self.fixed()?;
        Ok(match code {
            b'N' => Op::Push(PickleItem::None),
            0x88 | 0x89 => Op::Push(PickleItem::Bool(code == 0x88)),
            b'K' => Op::Push(PickleItem::Int(self.unsigned::<1>()? as i64)),
            b'M' => Op::Push(PickleItem::Int(self.unsigned::<2>()? as i64)),
            b'J' => Op::Push(PickleItem::Int(i32::from_le_bytes(self.fixed()?).into())),
            b'G' => Op::Push(PickleItem::Float(f64::from_be_bytes(self.fixed()?))),
            b'I' | b'L' => decimal(&self.text_line()?)?,
            b'F' => Op::Push(PickleItem::Float(self.text_line()?.parse().map_err(malformed)?)),
            b'S' => Op::Make(Object::OldText(Blob::InMemory(quoted(self.plain_line()?)?))),
            b'V' => Op::Make(Object::Text(raw_unicode(self.line()?)?)),
            0x8A => Op::Payload(Payload::Integer, self.unsigned::<1>()?),
            0x8B => Op::Payload(Payload::Integer, self.unsigned::<4>()?),
            b'U' => Op::Payload(Payload::OldText, self.unsigned::<1>()?),
            b'T' => Op::Payload(Payload::OldText, self.unsigned::<4>()?),
            b'C' => Op::Payload(Payload::Bytes, self.unsigned::<1>()?),
            b'B' => Op::Payload(Payload::Bytes, self.unsigned::<4>()?),
            0x8E | 0x96 => Op::Payload(Payload::Bytes, self.unsigned::<8>()?),
            0x8C => Op::Payload(Payload::Text, self.unsigned::<1>()?),
            b'X' => Op::Payload(Payload::Text, self.unsigned::<4>()?),
            0x8D => Op::Payload(Payload::Text, self.unsigned::<8>()?),

            b'(' => Op::Mark,
            b'0' => Op::Pop,
            b'1' => Op::PopToMark,
            b'2' => Op::Duplicate,
            0x94 => Op::Remember(None),
            b'p' => Op::Remember(Some(self.text_line()?.parse().map_err(malformed)?)),
            b'q' => Op::Remember(Some(self.unsigned::<1>()?)),
            b'r' => Op::Remember(Some(self.unsigned::<4>()?)),
            b'g' => Op::Recall(self.text_line()?.parse().map_err(malformed)?),
            b'h' => Op::Recall(self.unsigned::<1>()?),
            b'j' => Op::Recall(self.unsigned::<4>()?),

            b')' => Op::Collect(Object::Tuple, Some(0)),
            0x85..=0x87 => Op::Collect(Object::Tuple, Some(usize::from(code - 0x84))),
            b't' => Op::Collect(Object::Tuple, None),
            b']' => Op::Collect(Object::List, Some(0)),
            b'l' => Op::Collect(Object::List, None),
            b'}' => Op::Collect(Object::Dict, Some(0)),
            b'd' => Op::Collect(Object::Dict, None),
            0x8F => Op::Collect(Object::Set, Some(0)),
            0x91 => Op::Collect(Object::Set, None),
            b'a' => Op::Append(Some(1)),
            b'e' | 0x90 => Op::Append(None),
            b's' => Op::Assign(Some(2)),
            b'u' => Op::Assign(None),

            b'c' => Op::Make(Object::Global(global_name(&self.text_line()?, &self.text_line()?))),
            0x93 => Op::StackGlobal,
            0x82 => extension(self.unsigned::<1>()?),
            0x83 => extension(self.unsigned::<2>()?),
            0x84 => extension(self.unsigned::<4>()?),
            b'R' => Op::Reduce,
            0x81 | 0x92 => Op::New { has_keywords: code == 0x92 },
            b'i' => Op::Instance(Some(global_name(&self.text_line()?, &self.text_line()?))),
            b'o' => Op::Instance(None),
            b'b' => Op::Build,
            b'P' => Op::Persistent(Some(self.text_line()?)),
            b'Q' => Op::Persistent(None),

            0x80 => Op::Protocol(self.unsigned::<1>()? as u8),
            // A frame only helps with buffering, and every buffer here is read-only.
            0x95 => self.fixed::<8>().map(|_| Op::Nothing)?,
            0x98 => Op::Nothing,
            0x97 => Err(Error::Unsupported("this pickle's buffers were saved out of band, apart from it".to_owned()))?,
            b'.' => Op::Stop,
            _ => Err(malformed(format!("{code:#04x} is not an opcode")))?,
        })
    }

    fn fixed<const N: usize>(&mut self) -> Result<[u8; N], Halt> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(Halt::NeedsMore)?;
        self.0 = rest;
        Ok(*bytes)
    }

    fn unsigned<const N: usize>(&mut self) -> Result<u64, Halt> {
        Ok(self.fixed::<N>()?.iter().rev().fold(0, |number, byte| (number << 8) | u64::from(*byte)))
    }

    fn line(&mut self) -> Result<&'a [u8], Halt> {
        let (line, rest) = self.0.split_at(memchr::memchr(b'\n', self.0).ok_or(Halt::NeedsMore)?);
        self.0 = &rest[1..];
        Ok(line)
    }

    /// Only a line of Unicode text can end in a CR of its own.
    fn plain_line(&mut self) -> Result<&'a [u8], Halt> {
        let line = self.line()?;
        if line.ends_with(b"\r") { Err(changed_line_ends().into()) } else { Ok(line) }
    }

    fn text_line(&mut self) -> Result<String, Halt> {
        Ok(str::from_utf8(self.plain_line()?).map_err(malformed)?.trim_end().to_owned())
    }
}

/// With the modules that Python 3 and NumPy 2 renamed under one name.
pub fn global_name(module: &str, name: &str) -> String {
    match module {
        "__builtin__" => format!("builtins.{name}"),
        "copy_reg" => format!("copyreg.{name}"),
        _ => format!("{}.{name}", module.replace("numpy._core", "numpy.core")),
    }
}

fn extension(code: u64) -> Op {
    Op::Make(Object::Global(format!("copyreg extension {code}")))
}

fn decimal(line: &str) -> Result<Op> {
    let digits = line.trim_end_matches('L');
    let unsigned = digits.strip_prefix('-').unwrap_or(digits);
    Ok(match digits.parse() {
        _ if line == "00" || line == "01" => Op::Push(PickleItem::Bool(line == "01")),
        Ok(number) => Op::Push(PickleItem::Int(number)),
        Err(error) if unsigned.is_empty() || !unsigned.bytes().all(|digit| digit.is_ascii_digit()) => {
            return Err(malformed(error));
        }
        Err(_) => Op::Make(Object::BigInt(Box::new(Ok(Value::integer(digits))))),
    })
}

/// Python 2's `repr` of a `str`.
fn quoted(line: &[u8]) -> Result<Box<[u8]>> {
    match line.trim_ascii_end() {
        [open @ (b'\'' | b'"'), inner @ .., close] if open == close => blob::latin1(&unescaped(inner, |_| true)?),
        _ => Err(malformed("a string is not quoted")),
    }
}

/// Latin-1, in which only `\u` and `\U` are escapes.
fn raw_unicode(line: &[u8]) -> Result<String> {
    unescaped(line, |next| next.eq_ignore_ascii_case(&'u'))
}

fn unescaped(bytes: &[u8], is_escape: fn(&char) -> bool) -> Result<String> {
    let mut characters = bytes.iter().copied().map(char::from).peekable();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' if characters.peek().is_some_and(is_escape) => {
                unescape(&mut characters).ok_or_else(|| malformed("a string has a bad escape"))?
            }
            plain => plain,
        });
    }
    Ok(text)
}

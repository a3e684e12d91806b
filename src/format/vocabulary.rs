//! The tokens of a model, by their ids, from the files that Hugging Face's tokenizers save beside the weights.

use std::collections::HashMap;

use serde::Deserialize;

use super::text;
use crate::container::Member;
use crate::{Error, Result, limits};

/// The fullest comes first.
pub const FILE_NAMES: [&str; 3] = ["tokenizer.json", "vocab.json", "vocab.txt"];
/// What a byte-level tokenizer writes for a space, and SentencePiece.
const BYTE_LEVEL_SPACE: char = 'Ġ';
const SENTENCE_PIECE_SPACE: char = '▁';

#[derive(Deserialize)]
struct Tokenizer {
    model: TokenizerModel,
    #[serde(default)]
    added_tokens: Vec<AddedToken>,
}

#[derive(Deserialize)]
struct TokenizerModel {
    vocab: TokenIds,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum TokenIds {
    Numbered(HashMap<String, u32>),
    /// Each with its score.
    InOrder(Vec<(String, f64)>),
}

#[derive(Deserialize)]
struct AddedToken {
    id: u32,
    content: String,
}

/// Each as the text that it stands for. An id that has none is left empty.
pub async fn tokens(file: &Member) -> Result<Vec<String>> {
    limits::check_header(file.source.size())?;
    let bytes = text::as_utf8(file.source.read(0..file.source.size()).await?)?;
    let malformed = |error| Error::malformed("as a vocabulary", error);
    let (ids, added) = match file.file_name() {
        "tokenizer.json" => {
            let Tokenizer { model, added_tokens } = serde_json::from_slice(&bytes).map_err(malformed)?;
            (model.vocab, added_tokens)
        }
        "vocab.json" => (TokenIds::Numbered(serde_json::from_slice(&bytes).map_err(malformed)?), Vec::new()),
        _ => return Ok(str::from_utf8(&bytes).map_err(|_| text::not_utf8())?.lines().map(str::to_owned).collect()),
    };
    let numbered: Vec<(String, u32)> = match ids {
        TokenIds::Numbered(ids) => ids.into_iter().collect(),
        TokenIds::InOrder(scored) => scored.into_iter().map(|(token, _)| token).zip(0..).collect(),
    };
    let begin_with = |mark: char| numbered.iter().filter(|(token, _)| token.starts_with(mark)).count();
    let is_byte_level = begin_with(BYTE_LEVEL_SPACE) > begin_with(SENTENCE_PIECE_SPACE);
    let decoded = numbered.iter().map(|(token, id)| match is_byte_level.then(|| from_bytes(token)).flatten() {
        Some(text) => (text, *id),
        None => (token.replace(SENTENCE_PIECE_SPACE, " "), *id),
    });
    let mut tokens = Vec::new();
    for (text, id) in decoded.chain(added.into_iter().map(|token| (token.content, token.id))) {
        limits::check_members(id.into())?;
        tokens.resize(tokens.len().max(id as usize + 1), String::new());
        tokens[id as usize] = text;
    }
    Ok(tokens)
}

/// GPT-2 writes a printable byte as itself, and the others, in their order, from U+0100 on.
fn from_bytes(token: &str) -> Option<String> {
    let byte = |letter: char| match u32::from(letter).checked_sub(0x100) {
        None => Some(letter as u8),
        Some(number) => (0..=b' ').chain(0x7F..=0xA0).chain([0xAD]).nth(number as usize),
    };
    let bytes: Vec<u8> = token.chars().map(byte).collect::<Option<_>>()?;
    // A token can end in the middle of a letter.
    Some(bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect())
}

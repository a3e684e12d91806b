//! The settings of a codec or a data type. One that is there but makes no sense is refused, never defaulted.

use std::str::FromStr;

use serde_json::Value as Json;

use super::malformed;
use crate::{Error, Result};

pub struct CodecSettings<'a> {
    /// What they are the settings of.
    pub owner: &'a str,
    pub json: &'a Json,
}

impl CodecSettings<'_> {
    /// netCDF writes its numbers in quotes.
    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let text = match &self.json[key] {
            Json::Null => return Ok(None),
            Json::String(text) => text.clone(),
            other => other.to_string(),
        };
        text.parse().map(Some).map_err(|_| self.refusal(key))
    }

    pub fn required_number<T: FromStr>(&self, key: &str) -> Result<T> {
        self.number(key)?.ok_or_else(|| self.refusal(key))
    }

    pub fn choice<T: Copy>(&self, key: &str, options: &[(&str, T)]) -> Result<Option<T>> {
        if self.json[key].is_null() {
            return Ok(None);
        }
        let chosen = options.iter().find(|(name, _)| self.json[key] == *name);
        chosen.map(|(_, option)| Some(*option)).ok_or_else(|| self.refusal(key))
    }

    pub fn refusal(&self, key: &str) -> Error {
        match &self.json[key] {
            Json::Null => malformed(format!("{} has no {key}", self.owner)),
            value => malformed(format!("{} cannot have the {key} {:.80}", self.owner, value.to_string())),
        }
    }
}

//! The parser, and places in its text.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Expr, Suite};
use ruff_python_parser::{Mode, lexer, parse_expression, parse_module};
use ruff_text_size::{Ranged, TextSize};

use crate::model::Value;
use crate::{Error, Result, limits};

const QUOTED_CHARACTERS: usize = 120;

pub struct SourceText<'a> {
    text: &'a str,
    line_breaks: Vec<usize>,
}

impl<'a> SourceText<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line_breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    pub fn statements(&self) -> Result<Suite> {
        check_depth(self.text)?;
        parse_module(self.text).map(|parsed| parsed.into_suite()).map_err(|failure| {
            Error::malformed("Python", failure.error).within(format!("line {}", self.line(failure.location.start())))
        })
    }

    pub fn line(&self, place: TextSize) -> usize {
        1 + self.line_breaks.partition_point(|line_break| *line_break < place.to_usize())
    }

    pub fn quote(&self, expression: &Expr) -> String {
        let words: Vec<&str> = self.text[expression.range()].split_whitespace().take(QUOTED_CHARACTERS).collect();
        let text = words.join(" ").replace("[ ", "[").replace(", ]", "]").replace(" ]", "]");
        Value::Text(text).abbreviated(QUOTED_CHARACTERS).to_string()
    }
}

pub fn expression(text: &str) -> Option<Expr> {
    let text = format!("({text})");
    check_depth(&text).ok()?;
    Some(parse_expression(&text).ok()?.into_expr())
}

/// The parser recurses, and a browser's stack cannot grow, so depth is bounded from the tokens before parsing.
/// A pair of brackets or a block counts as two levels, and each operator or keyword since the last comma as one.
fn check_depth(text: &str) -> Result<()> {
    let mut tokens = lexer::lex(text, Mode::Module);
    // `floor` is the depth at which each item of the innermost brackets or block begins.
    let mut depth = 0;
    let mut floor = 0;
    let mut in_parameters = false;
    let mut outer = Vec::new();
    loop {
        match tokens.next_token() {
            TokenKind::EndOfFile => return Ok(()),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace | TokenKind::Indent => {
                outer.push((depth + 1, floor));
                depth += 2;
                floor = depth;
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => (depth, floor) = outer.pop().unwrap_or_default(),
            TokenKind::Dedent => {
                floor = outer.pop().unwrap_or_default().1;
                depth = floor;
            }
            // A lambda's commas do not end the item.
            token @ (TokenKind::Lambda | TokenKind::Colon) => {
                (depth, in_parameters) = (depth + 1, token == TokenKind::Lambda)
            }
            TokenKind::Comma | TokenKind::Newline | TokenKind::Semi if !in_parameters => depth = floor,
            token => depth += usize::from(token.is_operator() || token.is_keyword()),
        }
        limits::check_nesting(depth)?;
    }
}

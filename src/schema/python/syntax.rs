//! The parser, and places in its text.

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{AnyNodeRef, Expr, Suite};
use ruff_python_parser::{Mode, ParseOptions, parse_unchecked};
use ruff_text_size::{Ranged, TextSize};

use crate::model::Value;
use crate::{Error, Result, limits};

const QUOTED_CHARACTERS: usize = 120;

pub struct Source<'a> {
    text: &'a str,
    line_breaks: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line_breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    pub fn statements(&self) -> Result<Suite> {
        let parsed = parse_unchecked(self.text, ParseOptions::from(Mode::Module));
        let failure = parsed.errors().first().cloned();
        let syntax = parsed.into_syntax();
        let mut gauge = DepthGauge::default();
        gauge.visit_mod(&syntax);
        if let Err(refusal) = limits::check_nesting(gauge.deepest) {
            // The parser grows its own stack, but dropping what it built would overflow ours.
            std::mem::forget(syntax);
            return Err(refusal);
        }
        match failure {
            Some(failure) => Err(Error::malformed("Python", failure.error)
                .within(format!("line {}", self.line(failure.location.start())))),
            None => Ok(syntax.module().map(|module| module.body).unwrap_or_default()),
        }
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

/// `None` unless `text` is one expression, short enough that it cannot be deep.
pub fn expression(text: &str) -> Option<Expr> {
    let parsed =
        (text.len() <= 4 * limits::NESTING).then(|| ruff_python_parser::parse_expression(&format!("({text})")));
    Some(parsed?.ok()?.into_expr())
}

#[derive(Default)]
struct DepthGauge {
    depth: usize,
    deepest: usize,
}

impl<'a> SourceOrderVisitor<'a> for DepthGauge {
    fn enter_node(&mut self, _: AnyNodeRef<'a>) -> TraversalSignal {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        if self.depth > limits::NESTING { TraversalSignal::Skip } else { TraversalSignal::Traverse }
    }

    fn leave_node(&mut self, _: AnyNodeRef<'a>) {
        self.depth -= 1;
    }
}

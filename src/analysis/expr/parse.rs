//! From text to an expression, with Python's precedence.

use std::ops::Range;

use super::calls::{Argument, Arguments, call, constant_named};
use super::print::Precedence;
use super::tokens::{Token, tokens};
use super::{Constant, Expr, Function, Operator, Step};
use crate::model::{Selector, Slice};
use crate::{Error, Result};

const MAX_CHARACTERS: usize = 4000;
/// Also a bound on the nesting, and so on every recursion over an expression.
const MAX_TOKENS: usize = 400;
/// A function may be named after any of these.
const MODULES: [&str; 5] = ["np", "numpy", "linalg", "scipy", "special"];

pub struct ParsedExpr {
    pub expr: Expr,
    /// Every node with its bytes in the text, each after those inside it.
    pub nodes: Vec<(Expr, Range<usize>)>,
}

struct ExprParser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    nodes: Vec<(Expr, Range<usize>)>,
}

pub fn parse(text: &str) -> Result<ParsedExpr> {
    let too_long =
        || Error::Limit { what: "this expression".to_owned(), limit: format!("{MAX_TOKENS} words and signs") };
    let tokens = if text.len() <= MAX_CHARACTERS { tokens(text)? } else { return Err(too_long()) };
    if tokens.len() > MAX_TOKENS {
        return Err(too_long());
    }
    let mut parser = ExprParser { text, tokens, next: 0, nodes: Vec::new() };
    let expr = parser.binary(Precedence::Comparison)?;
    match parser.peek() {
        Token::End => Ok(ParsedExpr { expr, nodes: parser.nodes }),
        _ => Err(parser.unexpected("an operator")),
    }
}

pub(super) fn mistake(text: &str, bytes: Range<usize>, cause: impl ToString) -> Error {
    Error::InExpression { text: text.to_owned(), bytes, cause: cause.to_string() }
}

impl<'a> ExprParser<'a> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next].0
    }

    fn start(&self) -> usize {
        self.tokens[self.next].1.start
    }

    fn since(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.next.saturating_sub(1)].1.end.max(start)
    }

    fn takes(&mut self, sign: &'static str) -> bool {
        let is_next = *self.peek() == Token::Sign(sign);
        self.next += usize::from(is_next);
        is_next
    }

    fn takes_name(&mut self, name: &str) -> bool {
        let is_next = *self.peek() == Token::Name(name);
        self.next += usize::from(is_next);
        is_next
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let cause = match self.peek() {
            Token::End => format!("{wanted} is missing"),
            _ => format!("{wanted} should stand here"),
        };
        mistake(self.text, self.tokens[self.next].1.clone(), cause)
    }

    fn name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = *self.peek() else { return Err(self.unexpected("a name")) };
        self.next += 1;
        Ok(name)
    }

    fn node(&mut self, start: usize, expr: Result<Expr>) -> Result<Expr> {
        let expr = expr.map_err(|cause| mistake(self.text, self.since(start), cause))?;
        self.nodes.push((expr.clone(), self.since(start)));
        Ok(expr)
    }

    fn infix(&self) -> Option<(Operator, Precedence)> {
        let Token::Sign(sign) = self.peek() else { return None };
        Operator::INFIX.iter().find(|(_, own, _)| own == sign).map(|(operator, _, precedence)| (*operator, *precedence))
    }

    /// With no operator that binds less tightly than `loosest`.
    fn binary(&mut self, loosest: Precedence) -> Result<Expr> {
        let start = self.start();
        let mut left = self.unary()?;
        while let Some((operator, precedence)) = self.infix().filter(|(_, precedence)| *precedence >= loosest) {
            self.next += 1;
            let right = self.binary(precedence.tighter())?;
            if operator.is_comparison() && self.infix().is_some_and(|(next, _)| next.is_comparison()) {
                let cause = "comparisons cannot be chained; write (a < x) & (x < b)";
                return Err(mistake(self.text, start..self.tokens[self.next].1.end, cause));
            }
            left = self.node(start, Ok(left.with(operator, right)))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.start();
        if self.takes("+") {
            return self.unary();
        }
        for (sign, function) in [("-", Function::Negative), ("~", Function::Invert)] {
            if self.takes(sign) {
                let operand = self.unary()?;
                return self.node(start, Ok(operand.map(function)));
            }
        }
        let base = self.postfix()?;
        if !self.takes("**") {
            return Ok(base);
        }
        let exponent = self.unary()?;
        self.node(start, Ok(base.with(Operator::Power, exponent)))
    }

    fn postfix(&mut self) -> Result<Expr> {
        let start = self.start();
        let mut expr = self.primary()?;
        loop {
            let step_start = self.start();
            let next = if self.takes("[") {
                Ok(expr.then(self.index()?))
            } else if self.takes(".") {
                self.member(expr)?
            } else {
                return Ok(expr);
            };
            // Of a chain, only the last link is at fault.
            expr = self.node(if step_start > start + 1 { step_start } else { start }, next)?;
        }
    }

    /// What follows a dot. The inner error has yet to be placed.
    fn member(&mut self, owner: Expr) -> Result<Result<Expr>> {
        Ok(match self.name()? {
            name if self.takes("(") => {
                let mut arguments = self.arguments()?;
                arguments.positional.insert(0, Argument::Expr(owner));
                call(name, arguments)
            }
            "T" => Ok(owner.then(Step::Transpose(Vec::new()))),
            "real" => Ok(owner.map(Function::Real)),
            "imag" => Ok(owner.map(Function::Imag)),
            name => Err(super::refusal(format!("{name} is not .T, .real or .imag, and a method needs brackets"))),
        })
    }

    fn primary(&mut self) -> Result<Expr> {
        let start = self.start();
        if self.takes("(") {
            let inner = self.binary(Precedence::Comparison)?;
            return if self.takes(")") { Ok(inner) } else { Err(self.unexpected("a closing bracket")) };
        }
        let expr = match *self.peek() {
            Token::Number(constant) => {
                self.next += 1;
                Ok(Expr::Constant(constant))
            }
            Token::Name(_) => {
                let mut name = self.name()?;
                while MODULES.contains(&name) && self.takes(".") {
                    name = self.name()?;
                }
                if self.takes("(") { call(name, self.arguments()?) } else { constant_named(name) }
            }
            _ => return Err(self.unexpected("x, a number or a function")),
        };
        self.node(start, expr)
    }

    /// Items with commas between them, up to and with `closing`.
    fn list<T>(&mut self, closing: &'static str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.takes(closing) {
            if *self.peek() == Token::End {
                return Err(self.unexpected("a closing bracket"));
            }
            items.push(item(self)?);
            if !self.takes(",") && *self.peek() != Token::Sign(closing) {
                return Err(self.unexpected("a comma or a closing bracket"));
            }
        }
        Ok(items)
    }

    fn arguments(&mut self) -> Result<Arguments> {
        let keyed = self.list(")", |parser| {
            let has_key = matches!(parser.tokens[parser.next..], [(Token::Name(_), _), (Token::Sign("="), _), ..]);
            let key = if has_key { Some(parser.name()?.to_owned()) } else { None };
            parser.next += usize::from(has_key);
            Ok((key, parser.argument()?))
        })?;
        let mut arguments = Arguments::default();
        for (key, argument) in keyed {
            match key {
                Some(key) => arguments.named.push((key, argument)),
                None => arguments.positional.push(argument),
            }
        }
        Ok(arguments)
    }

    fn argument(&mut self) -> Result<Argument> {
        if let Token::Text(text) = self.peek().clone() {
            self.next += 1;
            return Ok(Argument::Text(text));
        }
        Ok(if self.takes_name("None") {
            Argument::None
        } else if self.takes("[") {
            Argument::Integers(self.list("]", Self::integer)?)
        } else if self.opens_tuple() && self.takes("(") {
            Argument::Integers(self.list(")", Self::integer)?)
        } else {
            Argument::Expr(self.binary(Precedence::Comparison)?)
        })
    }

    /// Whether the next bracket holds nothing, or a comma of its own.
    fn opens_tuple(&self) -> bool {
        let mut depth = 0;
        for (count, (token, _)) in self.tokens[self.next..].iter().enumerate() {
            match token {
                Token::Sign("(" | "[") => depth += 1,
                Token::Sign(")" | "]") => depth -= 1,
                Token::Sign(",") if depth == 1 => return true,
                _ => {}
            }
            if depth <= 0 {
                return count == 1;
            }
        }
        false
    }

    fn integer(&mut self) -> Result<i64> {
        let start = self.start();
        let expr = self.binary(Precedence::Comparison)?;
        let placed = |cause: &dyn ToString| mistake(self.text, self.since(start), cause.to_string());
        match Constant::of(&expr).map_err(|cause| placed(&cause))? {
            Some(Constant::Int(number)) => i64::try_from(number).map_err(|_| placed(&"this integer is too large")),
            _ => Err(placed(&"this must be a whole number")),
        }
    }

    fn index(&mut self) -> Result<Step> {
        if *self.peek() == Token::Sign("]") {
            return Err(self.unexpected("an index"));
        }
        let items = self.list("]", Self::selector)?;
        Ok(match items.iter().copied().collect() {
            Some(selectors) => Step::Index(Slice(selectors)),
            None => Step::Expand(items),
        })
    }

    /// `None` for a new axis.
    fn selector(&mut self) -> Result<Option<Selector>> {
        let start = self.start();
        match self.tokens[self.next..] {
            [(Token::Name("None"), _), (Token::Sign("," | "]"), _), ..] => self.next += 1,
            [(Token::Name("np" | "numpy"), _), (Token::Sign("."), _), (Token::Name("newaxis"), _), ..] => {
                self.next += 3
            }
            [(Token::Sign("["), _), ..] => {
                self.argument()?;
                let cause = "a list of indices is not supported; take a range, such as 0:3:2";
                return Err(mistake(self.text, self.since(start), cause));
            }
            [(Token::Sign("..."), _), ..] => {
                self.next += 1;
                return Ok(Some(Selector::Ellipsis));
            }
            _ => return self.index_or_range().map(Some),
        }
        Ok(None)
    }

    fn index_or_range(&mut self) -> Result<Selector> {
        let start = self.bound()?;
        if !self.takes(":") {
            return start.map(Selector::Index).ok_or_else(|| self.unexpected("an index"));
        }
        let stop = self.bound()?;
        let step = if self.takes(":") { self.bound()? } else { None };
        Ok(Selector::Range { start, stop, step })
    }

    fn bound(&mut self) -> Result<Option<i64>> {
        let is_absent = matches!(self.peek(), Token::Sign(":" | "," | "]") | Token::End) || self.takes_name("None");
        if is_absent { Ok(None) } else { self.integer().map(Some) }
    }
}

//! The values of expressions. Recent ones are kept, since they hold what has been computed.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use async_trait::async_trait;

use super::{Document, Engine, Operand, Subject, matches};
use crate::Result;
use crate::analysis::diff::difference;
use crate::analysis::expr::{self, Evaluated, Expr, Operands};
use crate::model::{Array, DType, FieldPath, Slice, Value};

const MAX_VALUES: usize = 128;
const MAX_HELD_BYTES: u64 = 96 << 20;

/// From the least recently used.
#[derive(Default)]
pub struct RecentValues(RefCell<Vec<(Subject, Evaluated)>>);

struct SubjectFields<'a> {
    engine: &'a Engine,
    subject: &'a Subject,
}

pub async fn evaluate(engine: &Engine, subject: &Subject) -> Result<Evaluated> {
    expr::evaluate(&subject.expr, &SubjectFields { engine, subject }).await
}

impl RecentValues {
    pub fn forget(&self, is_done_with: &dyn Fn(&Document) -> bool) {
        self.0.borrow_mut().retain(|(Subject { place, operand, .. }, _)| {
            !is_done_with(&place.document) && !matches!(operand, Operand::Minus(other) if is_done_with(&other.document))
        });
    }

    fn get(&self, key: &Subject) -> Option<Evaluated> {
        let mut all = self.0.borrow_mut();
        let at = all.iter().position(|(own, _)| own == key)?;
        all[at..].rotate_left(1);
        all.last().map(|(_, value)| value.clone())
    }

    fn put(&self, key: Subject, value: Evaluated) {
        let mut all = self.0.borrow_mut();
        all.push((key, value));
        let mut counted = HashSet::new();
        let mut bytes = 0;
        let fits = |(_, value): &&(Subject, Evaluated)| {
            let new = value.held.iter().filter(|held| held.is_computed() && counted.insert(Rc::as_ptr(held)));
            bytes += new.map(|held| held.bytes()).sum::<u64>();
            bytes <= MAX_HELD_BYTES
        };
        let kept = all.iter().rev().take(MAX_VALUES).take_while(fits).count().max(1);
        let older = all.len() - kept;
        all.drain(..older);
    }
}

impl SubjectFields<'_> {
    fn key(&self, expr: &Expr) -> Subject {
        Subject { expr: expr.clone(), window: Slice::default(), ..self.subject.clone() }
    }
}

fn texts(all: impl Iterator<Item = String>) -> Result<Array> {
    let values: Vec<Value> = all.map(Value::Text).collect();
    Array::from_values(DType::Object, vec![values.len() as u64], values)
}

#[async_trait(?Send)]
impl Operands for SubjectFields<'_> {
    async fn x(&self) -> Result<(FieldPath, Array)> {
        let Self { engine, subject: Subject { place, operand, .. } } = self;
        let array = match operand {
            Operand::Field => matches::operand(engine, place).await?,
            Operand::Series(series) => engine.table(place).await?.numbers(series).await?,
            Operand::Minus(other) => difference(&engine.array_at(place).await?, &engine.array_at(other).await?)?,
            Operand::Vocabulary(length) => {
                let vocabulary = engine.vocabulary(place).await?;
                let tokens = vocabulary.iter().flat_map(|vocabulary| &vocabulary.tokens).cloned();
                texts(tokens.chain(std::iter::repeat(String::new())).take(*length as usize))?
            }
            Operand::Matches => {
                texts(matches::find(engine, place).await?.iter().map(|own| matches::name(&place.path, own)))?
            }
        };
        Ok((place.path.clone(), array))
    }

    async fn matches(&self, pattern: &FieldPath) -> Result<Vec<Array>> {
        let document = &self.subject.place.document;
        let mut arrays = Vec::new();
        for path in matches::find(self.engine, &document.at(pattern.clone())).await? {
            arrays.push(matches::operand(self.engine, &document.at(path)).await?);
        }
        Ok(arrays)
    }

    fn recall(&self, expr: &Expr) -> Option<Evaluated> {
        self.engine.values.get(&self.key(expr))
    }

    fn remember(&self, expr: &Expr, value: &Evaluated) {
        // A table keeps its own columns, and only for its latest query.
        if !matches!(self.subject.operand, Operand::Series(_)) {
            self.engine.values.put(self.key(expr), value.clone());
        }
    }
}

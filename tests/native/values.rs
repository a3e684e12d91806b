//! The value of an expression in an array that no file holds.

use async_trait::async_trait;
use futures::executor::block_on;
use ndpeek::Result;
use ndpeek::analysis::expr::{self, Evaluated, Expr, Operands};
use ndpeek::model::{Array, FieldPath};

struct OnlyX<'a>(&'a Array);

#[async_trait(?Send)]
impl Operands for OnlyX<'_> {
    async fn x(&self) -> Result<(FieldPath, Array)> {
        Ok((FieldPath::default(), self.0.clone()))
    }

    async fn matches(&self, pattern: &FieldPath) -> Result<Vec<Array>> {
        panic!("there is no {pattern}")
    }

    fn recall(&self, _: &Expr) -> Option<Evaluated> {
        None
    }

    fn remember(&self, _: &Expr, _: &Evaluated) {}
}

pub fn value_of(text: &str, x: &Array) -> Array {
    block_on(expr::evaluate(&expr::parse(text).unwrap().expr, &OnlyX(x))).unwrap().array
}

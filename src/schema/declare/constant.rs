//! A field's default, as the node that stands in where a file lacks the field.

use async_trait::async_trait;

use crate::Result;
use crate::format::tensorflow::dtypes;
use crate::model::{Lazy, Members, Node, Value};
use crate::schema::fields::Default;
use crate::schema::python::{PYTHON, TENSORFLOW, Term};

/// `source` is shown if the term is not a constant.
pub fn default(term: &Term, source: &str) -> Default {
    node(term).map_or_else(|| Default::Code(source.to_owned()), |node| Default::Constant(node.into()))
}

/// What `factory()` gives.
pub fn made_by(factory: &Term, source: &str) -> Default {
    match factory {
        Term::Function(Some(result)) => default(result, source),
        _ => default(&empty(factory).unwrap_or(Term::Unknown), source),
    }
}

fn empty(class: &Term) -> Option<Term> {
    match class.name_in(PYTHON)? {
        "list" | "tuple" => Some(Term::List(Vec::new())),
        "dict" => Some(Term::Dict(Vec::new())),
        _ => None,
    }
}

fn node(term: &Term) -> Option<Node> {
    match term {
        Term::Value(value) => Some(value.clone().into()),
        Term::Tuple(items) | Term::List(items) => {
            Some(Node::list(items.iter().map(|item| node(item).map(Lazy::from)).collect::<Option<Vec<_>>>()?))
        }
        Term::Dict(items) => {
            let entry = |[key, value]: &[Term; 2]| match key {
                Term::Value(key) => Some((key.clone(), node(value)?)),
                _ => None,
            };
            Some(Node::group(ConstantDict(items.as_chunks().0.iter().map(entry).collect::<Option<_>>()?)))
        }
        Term::Call(call) => match (call.callee.name_in(TENSORFLOW), &call.positional[..]) {
            (Some("TensorShape"), [axes]) => node(axes),
            (_, []) if call.named.is_empty() => node(&empty(&call.callee)?),
            _ => None,
        },
        _ => term
            .name_in(TENSORFLOW)
            .filter(|name| dtypes::is_name(name))
            .map(|name| Value::Text(name.to_owned()).into()),
    }
}

struct ConstantDict(Vec<(Value, Node)>);

#[async_trait(?Send)]
impl Members for ConstantDict {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn key(&self, index: usize) -> String {
        self.0[index].0.to_string()
    }

    fn typed_key(&self, index: usize) -> Value {
        self.0[index].0.clone()
    }

    async fn get(&self, index: usize) -> Result<Node> {
        Ok(self.0[index].1.clone())
    }

    async fn find(&self, key: &str) -> Result<Option<Node>> {
        Ok(self.0.iter().find(|(own, _)| own.to_string() == key).map(|(_, value)| value.clone()))
    }
}

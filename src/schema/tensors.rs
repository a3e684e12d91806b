//! What TensorFlow converts to a tensor, a shape and a dtype.

use std::collections::HashMap;

use super::check::{describe, value_of};
use crate::format::tensorflow::dtypes;
use crate::model::{Array, Content, DType, Node, Value};
use crate::{Result, limits, task};

/// What a tensor would be made of.
#[derive(Clone, PartialEq)]
struct TensorLayout {
    shape: Vec<u64>,
    /// `None` if there is no cell to tell by.
    is_text: Option<bool>,
}

/// A layout, or what stands in the way of one.
type Conversion = std::result::Result<TensorLayout, String>;

/// Remembers shared lists, so that nested aliases cost no more than their size.
#[derive(Default)]
pub struct TensorConversions(HashMap<(usize, usize), Conversion>);

impl TensorConversions {
    /// What was found instead of a tensor, if anything.
    pub async fn obstacle(&mut self, node: &Node) -> Result<Option<String>> {
        Ok(self.convert(node, 0).await?.err())
    }

    async fn convert(&mut self, node: &Node, depth: usize) -> Result<Conversion> {
        let (shape, is_text) = match &node.content {
            Content::Value(value) => (Vec::new(), is_text(value)),
            Content::Array(array) => (array.shape().to_vec(), holds_text(array).await?),
            Content::List(_) | Content::Table(_) => return Box::pin(self.list(node, depth)).await,
            Content::Group(_) | Content::Opaque { .. } => (Vec::new(), None),
        };
        let obstacle = || format!("{}{}", if depth > 0 { "a list that holds " } else { "" }, describe(node));
        Ok(is_text.map(|is_text| TensorLayout { shape, is_text: Some(is_text) }).ok_or_else(obstacle))
    }

    async fn list(&mut self, node: &Node, depth: usize) -> Result<Conversion> {
        let id = node.shared.as_ref().map(|shared| shared.id);
        if let Some(known) = id.and_then(|id| self.0.get(&id)) {
            return Ok(known.clone());
        }
        if depth >= limits::AXES {
            return Ok(Err(format!("lists nested past the limit of {} axes", limits::AXES)));
        }
        self.0.extend(id.map(|id| (id, Err("a list that holds itself".to_owned()))));
        let conversion = self.stack(node, depth).await?;
        self.0.extend(id.map(|id| (id, conversion.clone())));
        Ok(conversion)
    }

    async fn stack(&mut self, node: &Node, depth: usize) -> Result<Conversion> {
        let mut common = None::<TensorLayout>;
        let mut count = 0;
        while let Some((_, item)) = node.child_at(count).await {
            let item = match self.convert(&item?, depth + 1).await? {
                Ok(item) => item,
                obstacle => return Ok(obstacle),
            };
            let common = common.get_or_insert_with(|| item.clone());
            if common.shape != item.shape {
                return Ok(Err(format!("uneven lists, with items of shapes {:?} and {:?}", common.shape, item.shape)));
            }
            common.is_text = common.is_text.or(item.is_text);
            if item.is_text.is_some_and(|is_text| common.is_text != Some(is_text)) {
                return Ok(Err("a list that mixes text and numbers".to_owned()));
            }
            count += 1;
            if count % 1024 == 0 {
                task::pace().await;
            }
        }
        let TensorLayout { shape, is_text } = common.unwrap_or(TensorLayout { shape: Vec::new(), is_text: None });
        Ok(Ok(TensorLayout { shape: [&[count], &shape[..]].concat(), is_text }))
    }
}

/// `None` if no tensor can hold it.
fn is_text(value: &Value) -> Option<bool> {
    match value {
        Value::Text(_) | Value::Bytes(_) => Some(true),
        Value::Bool(_) => Some(false),
        Value::Int(number) => i64::try_from(*number).ok().map(|_| false),
        Value::Float(_, float) | Value::Complex(_, _, float) => (float.size() <= 8).then_some(false),
        _ => None,
    }
}

async fn holds_text(array: &Array) -> Result<Option<bool>> {
    Ok(match array.dtype() {
        DType::Bool | DType::Int(_) => Some(false),
        DType::Float(float) | DType::Complex(float) => (float.size() <= 8).then_some(false),
        DType::Unicode(_) | DType::Bytes(_) => Some(true),
        DType::Object => {
            array.values(&array.whole()).await?.iter().all(|value| is_text(value) == Some(true)).then_some(true)
        }
        DType::DateTime(_) | DType::Duration(_) | DType::Void(_) | DType::Record(_) => None,
    })
}

pub async fn is_shape(node: &Node) -> Result<bool> {
    let is_length =
        |value: &Value| matches!(value, Value::Null | Value::Bool(_) | Value::Int(0..=0x7FFF_FFFF_FFFF_FFFF));
    match &node.content {
        Content::Array(array) if array.shape().len() == 1 => {
            Ok(array.values(&array.whole()).await?.iter().all(is_length))
        }
        Content::List(items) => {
            for index in 0..items.count().await? {
                let Some(item) = items.get(index).await? else { break };
                if !value_of(&item).await?.as_ref().is_some_and(is_length) {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        _ => Ok(value_of(node).await?.as_ref().is_some_and(is_length)),
    }
}

pub fn is_dtype(value: &Value) -> bool {
    match value {
        Value::Text(name) => dtypes::is_name(name),
        Value::Int(number) => i32::try_from(*number).ok().and_then(dtypes::name).is_some(),
        _ => false,
    }
}

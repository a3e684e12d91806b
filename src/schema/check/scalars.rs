//! The types that one value settles.

use crate::Result;
use crate::model::{Content, DType, Node, Value};
use crate::schema::fields::Type;
use crate::schema::tensors::is_dtype;

/// A 0-d array also counts as its value.
pub async fn value_of(node: &Node) -> Result<Option<Value>> {
    Ok(match &node.content {
        Content::Value(value) => Some(value.clone()),
        Content::Array(array) if array.shape().is_empty() && !matches!(array.dtype(), DType::Record(_)) => {
            array.values(&array.whole()).await?.pop()
        }
        _ => None,
    })
}

/// Python's rules: 1 is no `float` and no `bool`, but `True` is an `int`, and equal to 1.
pub fn accepts(declared: &Type, value: &Value) -> bool {
    match (declared, value) {
        (Type::Scalar("int"), Value::Bool(_)) | (Type::Scalar("float"), Value::Float(..)) => true,
        (Type::Scalar(name), _) => *name == value.type_name(),
        (Type::Literal(options), _) => options.iter().any(|option| match (option, value) {
            (Value::Int(option), Value::Int(value)) => option == value,
            _ => option == value || option.as_f64().is_some_and(|number| value.as_f64() == Some(number)),
        }),
        (Type::TensorDtype, _) => is_dtype(value),
        (Type::Union(options), _) => options.iter().any(|option| accepts(option, value)),
        _ => false,
    }
}

/// The items of a string, where it stands for a tuple.
pub fn characters(value: &Value) -> Option<Vec<Value>> {
    match value {
        Value::Text(text) => Some(text.chars().map(|character| Value::Text(character.to_string())).collect()),
        Value::Bytes(bytes) => Some(bytes.iter().map(|byte| Value::Int((*byte).into())).collect()),
        _ => None,
    }
}

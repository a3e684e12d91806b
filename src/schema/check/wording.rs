//! The words of faults.

use crate::model::{Content, FieldPath, Node, Value};
use crate::schema::Fault;
use crate::schema::fields::Class;
use crate::{Result, human};

const QUOTED_CHARACTERS: usize = 40;

pub fn expected(wanted: &str, found: &str) -> String {
    format!("expected {wanted}, found {found}")
}

pub fn missing(path: FieldPath, annotation: &str) -> Fault {
    Fault { path, message: format!("missing field: {}", expected(annotation, "nothing")), is_missing: true }
}

pub fn unexpected(class: &Class, found: &Result<Node>) -> String {
    let found = found.as_ref().map_or_else(|_| "one that cannot be read".to_owned(), describe);
    format!("unexpected field: {} declares none of this name, found {found}", class.name)
}

/// `int 3`, `a list of 2 items`
pub fn describe(node: &Node) -> String {
    match (&node.content, &node.label) {
        (Content::Value(Value::Null), _) => "None".to_owned(),
        (Content::Value(value), _) => {
            format!("{} {}", value.type_name(), Node::from(value.abbreviated(QUOTED_CHARACTERS)).outline().summary())
        }
        (Content::Array(array), _) => format!("an array of {} with shape {:?}", array.dtype(), array.shape()),
        (Content::List(items) | Content::Table(items), _) => items
            .known_count()
            .map_or("a list".to_owned(), |count| format!("a list of {}", human::counted(count, "item"))),
        (Content::Group(_), Some(label)) => label.clone(),
        (Content::Group(members), None) => format!("a group of {}", human::counted(members.count() as u64, "field")),
        (Content::Opaque { .. }, _) => "a file of no known kind".to_owned(),
    }
}

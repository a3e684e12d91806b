//! The rules of `tf.experimental.ExtensionType`.
//! <https://github.com/tensorflow/tensorflow/blob/master/tensorflow/python/framework/extension_type_field.py>

use indexmap::IndexMap;

use super::annotation::AnnotationReader;
use super::{ClassReader, constant, gather, refuse};
use crate::Result;
use crate::schema::check::first_fault_in_default;
use crate::schema::fields::{Declaration, DeclaredField, Default, Library};
use crate::schema::python::{ClassBody, ClassMember, PYTHON, Term};

const RESERVED_PREFIX: &str = "_tf_extension_type";
const RESERVED_NAMES: [&str; 22] = [
    "self",
    "Spec",
    "value_type",
    "is_compatible_with",
    "most_specific_compatible_type",
    "_type_spec",
    "_shape_invariant_to_type_spec",
    "_consumers",
    "_with_tensor_ranks_only",
    "_to_components",
    "_from_components",
    "_component_specs",
    "_to_tensor_list",
    "_from_tensor_list",
    "_from_compatible_tensor_list",
    "_flat_tensor_specs",
    "_serialize",
    "_deserialize",
    "_to_legacy_output_types",
    "_to_legacy_output_shapes",
    "_to_legacy_output_classes",
    "_keras_mask",
];

pub fn fields(reader: &ClassReader, lineage: &[&ClassBody]) -> Result<IndexMap<String, DeclaredField>> {
    gather(lineage, |body, member, overridden| {
        let ClassMember { name, line, annotation, value } = member;
        // A base that is no ExtensionType lends its fields, but is not held to these rules.
        let is_bound = !body.bases.is_empty();
        if is_reserved(member) && (is_bound || annotation.is_some()) {
            return Err("TensorFlow reserves this name".to_owned());
        }
        let Some(annotation) = annotation else {
            let is_dunder = name.starts_with("__") && name.ends_with("__");
            let is_annotated = || body.members.iter().any(|other| other.name == *name && other.annotation.is_some());
            return match value {
                Some(value) if is_bound && !is_dunder && !is_code(&value.term) && !is_annotated() => {
                    Err("a field needs a type annotation".to_owned())
                }
                _ => Ok(None),
            };
        };
        let default = value.as_ref().map(|value| constant::default(&value.term, &value.text));
        Ok(Some(DeclaredField {
            line: *line,
            annotation: annotation.text.clone(),
            declared: AnnotationReader::new(reader, Library::ExtensionType).read(&annotation.term)?,
            // A default is a class attribute, and so is inherited.
            default: default.or_else(|| overridden?.default.clone()),
        }))
    })
}

fn is_reserved(ClassMember { name, value, .. }: &ClassMember) -> bool {
    let is_own_spec =
        name == "Spec" && value.as_ref().is_some_and(|value| matches!(value.term, Term::NestedClass | Term::Class(_)));
    !is_own_spec && (RESERVED_NAMES.contains(&name.as_str()) || name.to_lowercase().starts_with(RESERVED_PREFIX))
}

fn is_code(term: &Term) -> bool {
    matches!(term, Term::Function(_) | Term::NestedClass | Term::Class(_))
        || matches!(term.head().name_in(PYTHON), Some("property" | "classmethod" | "staticmethod"))
}

pub async fn check_defaults(declaration: &Declaration) -> Result<()> {
    for class in declaration.classes.values().filter(|class| class.library == Library::ExtensionType) {
        for (name, field) in &class.fields {
            if let Some(Default::Constant(default)) = &field.default
                && let Some(fault) = first_fault_in_default(declaration, default, &field.declared).await?
            {
                let cause = format!("its default{} does not fit: {}", fault.path, fault.message);
                return Err(refuse(field.line, &format!("{}.{name}", class.name), cause));
            }
        }
    }
    Ok(())
}

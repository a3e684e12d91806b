//! The rules of `@dataclass`, and of muutils' `@serializable_dataclass`.
//! <https://docs.python.org/3/library/dataclasses.html>

use std::collections::HashSet;

use indexmap::IndexMap;

use super::annotation::AnnotationReader;
use super::{ClassReader, Refusal, constant, decorator, gather, refuse};
use crate::Result;
use crate::model::Value;
use crate::schema::fields::{DeclaredField, Default, Library, Type};
use crate::schema::python::{ClassBody, DATACLASSES, PYTHON, Term, Written};

pub fn fields(reader: &ClassReader, lineage: &[&ClassBody]) -> Result<IndexMap<String, DeclaredField>> {
    let flag = |term: Option<&Term>, name| term?.named(name)?.as_flag();
    // The classes in which a `KW_ONLY` marker has been passed, and the fields that are arguments by position.
    let mut past_marker = HashSet::new();
    let mut positional = HashSet::new();
    let fields = gather(lineage, |body, member, overridden| {
        let (Some((_, options)), Some(annotation)) = (decorator(body), &member.annotation) else { return Ok(None) };
        let unquoted = annotation.term.as_str().map(|quoted| reader.module.evaluate(quoted));
        let head = unquoted.as_ref().unwrap_or(&annotation.term).head();
        match head.name_in(PYTHON).or(head.name_in(DATACLASSES)) {
            Some("ClassVar" | "InitVar") => return Ok(None),
            Some("KW_ONLY") => {
                past_marker.insert(body.line);
                return Ok(None);
            }
            _ => {}
        }
        let settings = member.value.as_ref().map(|value| &value.term).filter(|term| is_field_call(term));
        let is_keyword = flag(settings, "kw_only").or(flag(Some(options), "kw_only")).unwrap_or(false);
        let is_argument = flag(settings, "init") != Some(false) && flag(Some(options), "init") != Some(false);
        match is_argument && !is_keyword && !past_marker.contains(&body.line) {
            true => positional.insert(member.name.clone()),
            false => positional.remove(&member.name),
        };

        let has_own_loader =
            |name| settings.and_then(|call| call.named(name)).is_some_and(|given| *given != Term::Value(Value::Null));
        let is_unchecked = ["deserialize_fn", "loading_fn"].into_iter().any(has_own_loader)
            || flag(settings, "assert_type") == Some(false);
        Ok(Some(DeclaredField {
            line: member.line,
            annotation: annotation.text.clone(),
            declared: if is_unchecked {
                Type::Any
            } else {
                AnnotationReader::new(reader, Library::Dataclass).read(&annotation.term)?
            },
            default: member
                .value
                .as_ref()
                .map_or_else(|| Ok(overridden.and_then(|field| field.default.clone())), default)?,
        }))
    })?;

    let arguments = fields.iter().filter(|(name, _)| positional.contains(*name));
    let misplaced =
        arguments.skip_while(|(_, field)| field.default.is_none()).find(|(_, field)| field.default.is_none());
    if let (Some((name, field)), Some(body)) = (misplaced, lineage.last()) {
        let cause = "it has no default, but follows a field that has one";
        return Err(refuse(field.line, &format!("{}.{name}", body.name), cause));
    }
    Ok(fields)
}

fn is_field_call(term: &Term) -> bool {
    matches!(term, Term::Call(call) if matches!(call.callee.name_in(DATACLASSES), Some("field" | "serializable_field")))
}

fn default(Written { term, text }: &Written) -> Result<Option<Default>, Refusal> {
    let (given, factory) =
        if is_field_call(term) { (term.named("default"), term.named("default_factory")) } else { (Some(term), None) };
    match (given, factory) {
        (Some(_), Some(_)) => Err("it has both a default and a default_factory".to_owned()),
        (Some(Term::List(_) | Term::Dict(_)), _) => {
            Err("a list or dict default must come from a default_factory".to_owned())
        }
        (Some(given), None) => Ok(Some(constant::default(given, text))),
        (None, factory) => Ok(factory.map(|factory| constant::made_by(factory, text))),
    }
}

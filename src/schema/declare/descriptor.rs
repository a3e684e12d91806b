//! The rules of `@xtructure_dataclass`, and each spelling of its `FieldDescriptor`.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{ClassReader, Refusal, decorator, gather, refuse};
use crate::format::xtructure::{default_fill, padded_bytes};
use crate::model::{BitLayout, DType, Value, cell_count};
use crate::schema::fields::{Declaration, DeclaredField, Descriptor, Element, Library, Type};
use crate::schema::python::{CallTerm, ClassBody, NUMPY, PYTHON, Term, XTRUCTURE};
use crate::{Result, limits};

const DESCRIPTOR: &str = "FieldDescriptor";
const KEYWORDS: [&str; 10] = [
    "dtype",
    "shape",
    "fill_value",
    "fill_value_factory",
    "bits",
    "packed_bits",
    "unpacked_dtype",
    "unpacked_shape",
    "storage_dtype",
    "validator",
];

/// By the names in [`KEYWORDS`], less those that are `None`.
type DescriptorArguments<'a> = HashMap<&'a str, &'a Term>;

pub fn fields(reader: &ClassReader, lineage: &[&ClassBody], place: usize) -> Result<IndexMap<String, DeclaredField>> {
    gather(lineage, |body, member, _| {
        let (Some(_), Some(annotation)) = (decorator(body), &member.annotation) else { return Ok(None) };
        let unquoted = annotation.term.as_str().map(|quoted| reader.module.evaluate(quoted));
        let descriptor = descriptor(unquoted.as_ref().unwrap_or(&annotation.term))?;
        if let Element::Class(nested) = descriptor.element
            && (nested >= place || reader.libraries[nested] != Some(Library::Xtructure))
        {
            return Err("a nested class must be an xtructure_dataclass that is declared earlier".to_owned());
        }
        let annotation = descriptor.spell(|class| &reader.module.classes[class].name);
        Ok(Some(DeclaredField {
            line: member.line,
            annotation,
            declared: Type::Descriptor(descriptor.into()),
            default: None,
        }))
    })
}

fn descriptor(term: &Term) -> Result<Descriptor, Refusal> {
    let no_descriptor = || format!("its annotation must be a {DESCRIPTOR}");
    let method = match term.head() {
        Term::Imported(path) => path.rsplit_once(DESCRIPTOR).map(|(_, method)| method),
        _ => None,
    };
    match (term, method.filter(|_| term.head().name_in(XTRUCTURE).is_some())) {
        (Term::Subscript(head, items), _) if head.name_in(PYTHON) == Some("Annotated") => {
            let is_descriptor = |item: &&Term| item.head().name_in(XTRUCTURE).is_some();
            descriptor(items.iter().skip(1).find(is_descriptor).ok_or_else(no_descriptor)?)
        }
        (Term::Subscript(_, items), Some("")) => match &items[..] {
            [_, Term::Tuple(_)] | [_] | [_, _, _] => plain(&arguments(items, &["dtype", "shape", "fill_value"], &[])?),
            _ => plain(&arguments(items, &["dtype", "fill_value"], &[])?),
        },
        (Term::Call(call), Some(method)) => {
            let CallTerm { positional, named, .. } = &**call;
            match method {
                "" | ".tensor" => plain(&arguments(positional, &["dtype", "shape", "fill_value"], named)?),
                ".scalar" => plain(&arguments(positional, &["dtype", "fill_value"], named)?),
                ".packed_tensor" => packed_tensor(&arguments(positional, &["shape"], named)?),
                _ => Err(no_descriptor()),
            }
        }
        _ => Err(no_descriptor()),
    }
}

fn arguments<'a>(
    positional: &'a [Term],
    order: &[&'a str],
    named: &'a [(String, Term)],
) -> Result<DescriptorArguments<'a>, Refusal> {
    if positional.len() > order.len() {
        return Err(format!("this {DESCRIPTOR} takes at most {} arguments by position", order.len()));
    }
    let mut arguments: DescriptorArguments = order.iter().copied().zip(positional).collect();
    for (name, term) in named {
        let keyword = match name.as_str() {
            "intrinsic_shape" => "shape",
            "unpacked_intrinsic_shape" => "unpacked_shape",
            "default" => "fill_value",
            other if KEYWORDS.contains(&other) => other,
            other => return Err(format!("a {DESCRIPTOR} has no argument {other}")),
        };
        arguments.insert(keyword, term);
    }
    arguments.retain(|_, term| **term != Term::Value(Value::Null));
    Ok(arguments)
}

fn plain(arguments: &DescriptorArguments) -> Result<Descriptor, Refusal> {
    let element = match arguments.get("dtype").ok_or(format!("a {DESCRIPTOR} needs a dtype"))? {
        Term::Class(place) => Element::Class(*place),
        other => Element::Leaf(dtype(other)?),
    };
    let fill = match (&element, arguments.get("fill_value")) {
        (Element::Leaf(dtype), Some(given)) => fill(given, dtype),
        (Element::Leaf(dtype), None) if !arguments.contains_key("fill_value_factory") => default_fill(dtype),
        _ => None,
    };
    let packed = arguments.contains_key("packed_bits").then(|| layout(arguments, arguments.get("unpacked_shape")));
    Ok(Descriptor {
        element,
        shape: arguments.get("shape").map_or(Ok(Vec::new()), |term| shape(term))?,
        bits: arguments.get("bits").map(|term| bits(term)).transpose()?,
        packed: packed.transpose()?,
        fill,
    })
}

fn packed_tensor(arguments: &DescriptorArguments) -> Result<Descriptor, Refusal> {
    let layout = layout(arguments, arguments.get("shape").or(arguments.get("unpacked_shape")))?;
    let fill = arguments.get("fill_value").map_or(Some(Value::Int(0)), |given| fill(given, &DType::U8));
    let shape = vec![padded_bytes(&layout)];
    Ok(Descriptor { element: Element::Leaf(DType::U8), shape, bits: None, packed: Some(layout), fill })
}

fn layout(arguments: &DescriptorArguments, unpacked_shape: Option<&&Term>) -> Result<BitLayout, Refusal> {
    let bits = bits(arguments.get("packed_bits").ok_or("a packed field needs packed_bits")?)?;
    let mut layout = BitLayout::new(bits, shape(unpacked_shape.ok_or("a packed field needs its unpacked shape")?)?);
    if let Some(term) = arguments.get("unpacked_dtype") {
        layout.dtype = dtype(term)?;
    }
    Ok(layout)
}

fn bits(term: &Term) -> Result<u32, Refusal> {
    let bits = term.as_int().filter(|bits| (1..=32).contains(bits));
    bits.map(|bits| bits as u32).ok_or_else(|| "its bits must be a whole number from 1 to 32".to_owned())
}

fn shape(term: &Term) -> Result<Vec<u64>, Refusal> {
    let unknown = || "its shape must be a tuple of counts that this file spells out".to_owned();
    let (Term::Tuple(axes) | Term::List(axes)) = term else { return Err(unknown()) };
    limits::check_axes(axes.len()).map_err(|refusal| refusal.to_string())?;
    axes.iter().map(|axis| axis.as_int().and_then(|length| length.try_into().ok()).ok_or_else(unknown)).collect()
}

fn dtype(term: &Term) -> Result<DType, Refusal> {
    if let Term::Call(call) = term
        && let (Some("dtype"), [inner]) = (call.callee.name_in(NUMPY), &call.positional[..])
    {
        return dtype(inner);
    }
    let name = match term.name_in(NUMPY).or(term.name_in(PYTHON)).or(term.as_str()).unwrap_or_default() {
        "bool_" => "bool",
        "int" | "int_" => "int64",
        "float" | "float_" | "double" => "float64",
        "single" => "float32",
        "half" => "float16",
        other => other,
    };
    DType::from_name(name).ok_or_else(|| "its dtype must be one such as jnp.uint8, or a class in this file".to_owned())
}

/// As `jnp.full` would cast it.
fn fill(term: &Term, dtype: &DType) -> Option<Value> {
    match (term, dtype) {
        (Term::Call(cast), _) if self::dtype(&cast.callee).is_ok() => fill(cast.positional.first()?, dtype),
        (Term::Value(Value::Int(number)), DType::Int(int)) => Some(Value::Int(int.decode(&number.to_le_bytes()))),
        (Term::Value(value), DType::Int(int)) => {
            Some(Value::Int((value.as_f64()? as i128).clamp(*int.range().start(), *int.range().end())))
        }
        (Term::Value(value), DType::Float(float)) => Some(Value::Float(float.round(value.as_f64()?), *float)),
        (Term::Value(value), DType::Bool) => Some(Value::Bool(value.as_f64()? != 0.0)),
        _ => None,
    }
}

/// A class has a packed form if every leaf declares `bits` and no nested field has a shape.
pub fn measure_aggregates(reader: &ClassReader, declaration: &mut Declaration) -> Result<()> {
    // Of each class so far: its bits if it could be packed, its count of fields at all depths, and its depth.
    let mut measures: HashMap<usize, (Option<u64>, u64, usize)> = HashMap::new();
    for (place, class) in declaration.classes.iter_mut().filter(|(_, class)| class.library == Library::Xtructure) {
        let mut bits = 0_u64;
        let mut fields = 0;
        let mut depth = 0;
        let mut obstacle = None;
        for (name, field) in &class.fields {
            let Type::Descriptor(descriptor) = &field.declared else { continue };
            let own_bits = match descriptor.element {
                Element::Leaf(_) => {
                    descriptor.bits.and_then(|bits| cell_count(&descriptor.shape)?.checked_mul(bits.into()))
                }
                Element::Class(nested) => {
                    let (bits, nested_fields, nested_depth) = measures[&nested];
                    (fields, depth) = (fields + nested_fields, depth.max(nested_depth + 1));
                    bits.filter(|_| descriptor.shape.is_empty())
                }
            };
            fields += 1;
            bits = bits.saturating_add(own_bits.unwrap_or(0));
            obstacle = obstacle.or(own_bits.is_none().then_some((name, field.line)));
        }
        limits::check_members(fields).and(limits::check_nesting(depth))?;
        measures.insert(*place, (obstacle.is_none().then_some(bits), fields, depth));

        let body = &reader.module.classes[*place];
        class.aggregate_bits =
            match (decorator(body).and_then(|(_, options)| options.named("bitpack")?.as_str()), obstacle) {
                (Some("aggregate"), Some((name, line))) => {
                    let cause = "bitpack=\"aggregate\" needs bits on every leaf, and no shape on a nested class";
                    return Err(refuse(line, &format!("{}.{name}", class.name), cause));
                }
                (None | Some("auto" | "aggregate"), None) => Some(bits),
                (None | Some("auto" | "field" | "off"), _) => None,
                (Some(_), _) => return Err(refuse(body.line, &class.name, "bitpack is auto, aggregate, field or off")),
            };
    }
    Ok(())
}

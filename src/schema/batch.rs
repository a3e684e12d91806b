//! An xtructure class over its data. Unpacking and checking are one walk, since each needs the batch shape.

use super::Fault;
use super::check::{describe, expected, missing, unexpected};
use super::fields::{Class, Declaration, Descriptor, Element, Type};
use crate::format::xtructure;
use crate::model::{
    Array, BitLayout, Content, DType, Declared, FieldPath, Fields, FloatType, IntType, Lazy, Node, PythonStep, Role,
    Section, Value,
};
use crate::{Result, human};

/// The node with its fields unpacked and declared, and its faults.
pub async fn lay(declaration: &Declaration, class: &Class, node: Node, path: &FieldPath) -> (Node, Vec<Fault>) {
    let mut batch = BatchWalk { declaration, shape: None, faults: Vec::new() };
    let mut node = match batch.unpack_aggregate(class, &node, path).await {
        Some(Ok(fields)) => batch.class(class, Node { content: fields.content, ..node }, &[], path).await,
        Some(Err(_)) => node,
        None => batch.class(class, node, &[], path).await,
    };
    node.attributes.retain(|attribute| attribute.section != Section::Batch);
    let shape = batch.shape.filter(|shape| !shape.is_empty());
    let node = node.with_role(Role::Batch).with_attribute(
        Section::Batch,
        "Shape",
        shape.map_or("none: one instance".to_owned(), |shape| human::shape(&shape)),
    );
    (node, batch.faults)
}

struct BatchWalk<'a> {
    declaration: &'a Declaration,
    /// Set by the first leaf.
    shape: Option<Vec<u64>>,
    faults: Vec<Fault>,
}

fn descriptors(class: &Class) -> impl Iterator<Item = (&String, &String, &Descriptor)> {
    class.fields.iter().filter_map(|(name, field)| match &field.declared {
        Type::Descriptor(descriptor) => Some((name, &field.annotation, &**descriptor)),
        _ => None,
    })
}

impl BatchWalk<'_> {
    fn fault(&mut self, path: &FieldPath, message: String) {
        self.faults.push(Fault::new(path.clone(), message));
    }

    /// `outer` is the shapes of the fields that enclose it.
    async fn class(&mut self, class: &Class, node: Node, outer: &[u64], path: &FieldPath) -> Node {
        let Content::Group(members) = &node.content else {
            self.fault(path, expected(&class.name, &describe(&node)));
            return node;
        };
        let mut fields = Fields::new();
        for (name, annotation, descriptor) in descriptors(class) {
            let path = path.child(name);
            let child = match (members.find(name).await, &descriptor.element) {
                (Ok(None), _) => {
                    self.faults.push(missing(path, annotation));
                    continue;
                }
                (Err(error), _) => Err(error),
                (Ok(Some(child)), Element::Leaf(dtype)) => self.leaf(descriptor, dtype, child, outer, &path),
                (Ok(Some(child)), Element::Class(nested)) => {
                    let nested = self.declaration.class(*nested);
                    let outer = [outer, &descriptor.shape].concat();
                    Ok(Box::pin(self.class(nested, child, &outer, &path)).await)
                }
            };
            if let Err(error) = &child {
                self.fault(&path, expected(annotation, &format!("a field that cannot be read: {error}")));
            }
            let declared = Some(Box::new(Declared { annotation: annotation.clone(), is_default: false }));
            fields.insert(name.clone(), Lazy::Ready(child.map(|child| Node { declared, ..child })));
        }
        for index in (0..members.count()).filter(|index| !class.fields.contains_key(&members.key(*index))) {
            let child = members.get(index).await;
            self.fault(&path.child(members.key(index)), unexpected(class, &child));
            fields.insert(members.key(index), Lazy::Ready(child));
        }
        Node { content: Node::group(fields).content, label: node.label.or_else(|| Some(class.name.clone())), ..node }
    }

    fn leaf(
        &mut self,
        descriptor: &Descriptor,
        dtype: &DType,
        node: Node,
        outer: &[u64],
        path: &FieldPath,
    ) -> Result<Node> {
        let Content::Array(array) = &node.content else {
            self.fault(path, expected(&format!("an array of {dtype}"), &describe(&node)));
            return Ok(node);
        };
        let array = in_declared_dtype(array, dtype);
        let has_dtype = array.dtype() == dtype;
        if !has_dtype {
            self.fault(path, expected(&format!("dtype {dtype}"), &array.dtype().to_string()));
        }
        let (has_shape, batch_axes) = self.check_shape(array.shape(), &[outer, &descriptor.shape].concat(), path);
        let fill = descriptor.fill.clone().filter(|_| has_dtype).map(|fill| as_unpacked(fill, &array));
        let mut node = Node { content: Content::Array(array), ..node };
        let fill = match &descriptor.packed {
            Some(layout) if has_dtype && has_shape => {
                node = xtructure::unpack(node, layout)?;
                // Only bytes of zero unpack to one value throughout.
                fill.filter(|fill| *fill == Value::Int(0)).map(|_| layout.dtype.decode(&vec![0; layout.dtype.size()]))
            }
            _ => fill,
        };
        if let Content::Array(array) = &mut node.content {
            *array =
                array.clone().annotated(|annotations| (annotations.batch_axes, annotations.fill) = (batch_axes, fill));
        }
        Ok(node)
    }

    /// Whether `found` ends in the `own` axes, and how many axes come before them.
    fn check_shape(&mut self, found: &[u64], own: &[u64], path: &FieldPath) -> (bool, usize) {
        let leading = &found[..found.len().saturating_sub(own.len())];
        let batch = self.shape.get_or_insert_with(|| leading.to_vec()).clone();
        if !found.ends_with(own) {
            let wanted = format!("shape {:?} (batch {batch:?}, then {own:?})", [&batch, own].concat());
            self.fault(path, expected(&wanted, &format!("{found:?}")));
        } else if leading != batch {
            self.fault(
                path,
                expected(&format!("batch shape {batch:?}, as in the first field"), &format!("{leading:?}")),
            );
        }
        (found.ends_with(own), leading.len())
    }

    /// The class's fields, if `node` is its packed form. On a failure, the faults are already noted.
    async fn unpack_aggregate(&mut self, class: &Class, node: &Node, path: &FieldPath) -> Option<Result<Node, ()>> {
        let (Some(bits), Content::Group(members)) = (class.aggregate_bits, &node.content) else { return None };
        let words = members.find("words").await.ok()??;
        let tail = members.find("tail").await.ok()??;
        let is_own_form = class.fields.contains_key("words") && class.fields.contains_key("tail");
        let (Content::Array(words), Content::Array(tail), 2, false) =
            (words.content, tail.content, members.count(), is_own_form)
        else {
            return None;
        };
        let (word_count, tail_bytes) = xtructure::aggregate_shape(bits);
        for (name, array, dtype, length) in
            [("words", &words, DType::Int(IntType::U32), word_count), ("tail", &tail, DType::U8, tail_bytes)]
        {
            if *array.dtype() != dtype {
                self.fault(&path.child(name), expected(&format!("dtype {dtype}"), &array.dtype().to_string()));
            }
            self.check_shape(array.shape(), &[length], &path.child(name));
        }
        if !self.faults.is_empty() {
            return Some(Err(()));
        }
        Some(Ok(self.split(class, &xtructure::aggregate_rows(words, tail), &mut 0)))
    }

    /// The leaves follow one another in each row, depth first and with no padding.
    fn split(&self, class: &Class, rows: &Result<Node>, next_bit: &mut u64) -> Node {
        let field = |(name, _, descriptor): (&String, _, &Descriptor)| {
            let child = match &descriptor.element {
                Element::Class(nested) => {
                    Ok(self.split(self.declaration.class(*nested), rows, next_bit).reached_by(PythonStep::default()))
                }
                Element::Leaf(dtype) => {
                    let bits = descriptor.bits.unwrap_or_default();
                    let shape = descriptor.shape.clone();
                    let layout = BitLayout { bits, first_bit: *next_bit, shape, dtype: dtype.clone() };
                    *next_bit = layout.end_bit();
                    rows.clone().and_then(|rows| xtructure::unpack(rows, &layout))
                }
            };
            (name.clone(), Lazy::Ready(child))
        };
        Node::group(descriptors(class).map(field).collect::<Fields>())
    }
}

/// A file may have lost the dtype: bits are saved without one, and bfloat16 as raw pairs of bytes.
fn in_declared_dtype(array: &Array, dtype: &DType) -> Array {
    match (array.annotations.bits, array.dtype(), dtype) {
        (Some(bits), found, _) if *found == BitLayout::new(bits, Vec::new()).dtype && dtype.is_real() => {
            array.cast_unsigned(dtype)
        }
        (_, DType::Void(2), DType::Float(FloatType::BF16)) => array.map(dtype.clone(), Ok),
        _ => array.clone(),
    }
}

/// Packing keeps only the low bits of a fill value.
fn as_unpacked(fill: Value, array: &Array) -> Value {
    match (fill, array.annotations.bits, array.dtype()) {
        (Value::Int(number), Some(bits), DType::Int(int)) => {
            Value::Int(int.decode(&(number & ((1 << bits) - 1)).to_le_bytes()))
        }
        (fill, ..) => fill,
    }
}

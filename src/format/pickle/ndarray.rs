//! NumPy's arrays and dtypes, as their `__reduce__` methods spell them.

use std::rc::Rc;

use super::object::{Pickle, PickleItem};
use super::{malformed, object_array};
use crate::format::numpy::{Descr, Literal, npy};
use crate::model::{Array, Content, DType, Field, Fields, Lazy, Node, PythonStep, Record, cell_count};
use crate::{Result, limits};

/// A dtype is spelled out in full, so one made of shared parts must be stopped from growing exponentially.
const MAX_DTYPE_PARTS: usize = 200_000;

/// An array that has been recognised, but not checked yet.
pub struct Pickled {
    shape: PickleItem,
    dtype: PickleItem,
    fortran_order: bool,
    data: PickleItem,
    /// Of a masked array.
    mask: Option<PickleItem>,
    /// If the cells are in the C order of some transpose: where its axes belong in the array.
    axis_order: Option<PickleItem>,
}

impl Pickled {
    pub fn of(pickle: &Pickle, item: PickleItem) -> Option<Self> {
        let (class, arguments, call) = pickle.call(item)?;
        let from_state = |state: PickleItem| match *pickle.items(state)? {
            [_version, shape, dtype, fortran, data, ref masking @ ..] => {
                let fortran_order = fortran.is_true();
                let mask = masking.first().copied();
                Some(Self {
                    shape,
                    dtype,
                    fortran_order,
                    data,
                    mask: mask.filter(|_| class.starts_with("numpy.ma")),
                    axis_order: None,
                })
            }
            _ => None,
        };
        match (class, arguments) {
            ("numpy.core.multiarray._reconstruct" | "numpy.ma.core._mareconstruct", _) => from_state(call.state),
            ("jax._src.array._reconstruct_array", [_, _, state, ..]) => from_state(*state),
            ("numpy.core.numeric._frombuffer", &[data, dtype, shape, order, ref rest @ ..]) => {
                let fortran_order = pickle.text(order) == Some("F");
                let axis_order = rest.first().copied().filter(|_| pickle.text(order) == Some("K"));
                Some(Self { shape, dtype, fortran_order, data, mask: None, axis_order })
            }
            _ => None,
        }
    }

    /// Whether it has no axes and holds an object.
    pub fn is_one_object(&self, pickle: &Pickle) -> bool {
        pickle.sequence(self.shape).is_empty() && pickle.items(self.data).is_some()
    }

    pub async fn node(&self, pickle: &Rc<Pickle>) -> Result<Node> {
        let shape = pickle.counts(self.shape).ok_or_else(|| malformed("an array has no valid shape"))?;
        limits::check_axes(shape.len())?;
        let descr = descr(pickle, self.dtype)?;
        let mask_dtype = self.mask.map(|_| mask_dtype(&descr.dtype));
        let mut node = match descr.holds_objects() {
            true => object_array::node(pickle, &descr.dtype, shape.clone(), self.data).await?,
            false => self.cells(pickle, descr, &shape, self.data).await?,
        };
        if let (Some(order), Content::Array(array)) = (self.axis_order, &mut node.content) {
            *array = restored(array, pickle.counts(order))?;
            node.attributes.retain(|attribute| attribute.name != npy::LAYOUT);
        }
        let Some((mask, dtype)) = self.mask.zip(mask_dtype) else { return Ok(node) };
        let mask = self.cells(pickle, dtype?.into(), &shape, mask).await?;
        let part = |name: &str, node: Node| {
            (name.to_owned(), Lazy::from(node.reached_by(PythonStep::new(&[], "", &format!(".{name}")))))
        };
        Ok(Node::group(Fields::from([part("data", node), part("mask", mask)])).labelled("MaskedArray"))
    }

    async fn cells(&self, pickle: &Pickle, descr: Descr, shape: &[u64], data: PickleItem) -> Result<Node> {
        let blob = pickle.blob(data).ok_or_else(|| malformed("an array's data is not bytes"))?;
        let bytes = cell_count(shape).unwrap_or(u64::MAX).saturating_mul(descr.dtype.size() as u64);
        let source = blob.open(&pickle.source, Some(bytes)).await?;
        descr.array_in(source, 0, shape.to_vec(), self.fortran_order).await
    }
}

/// A record is masked field by field.
fn mask_dtype(dtype: &DType) -> Result<DType> {
    let DType::Record(record) = dtype else { return Ok(DType::Bool) };
    let mut fields = Vec::new();
    let mut size = 0;
    for field in &record.fields {
        let dtype = mask_dtype(&field.dtype)?;
        let offset = size;
        let bytes = cell_count(&field.shape).unwrap_or(u64::MAX).saturating_mul(dtype.size() as u64);
        size = limits::check_whole("a record", bytes.saturating_add(offset as u64))?;
        fields.push(Field { name: field.name.clone(), shape: field.shape.clone(), dtype, offset, ..*field });
    }
    Ok(DType::Record(Record { fields: fields.into(), size }))
}

/// Protocol 5 saves a transposed array as it lies in memory, with the transpose that gives it back.
fn restored(stored: &Array, axes: Option<Vec<u64>>) -> Result<Array> {
    let count = stored.shape().len();
    let axes = axes.filter(|axes| axes.len() == count && (0..count as u64).all(|axis| axes.contains(&axis)));
    let axes = axes.ok_or_else(|| malformed("an array's axis order is not valid"))?;
    Ok(stored.transposed(&axes.iter().map(|axis| *axis as usize).collect::<Vec<_>>()))
}

pub fn descr(pickle: &Pickle, dtype: PickleItem) -> Result<Descr> {
    let mut printer = DTypePrinter { pickle, parts_left: MAX_DTYPE_PARTS };
    Descr::from_literal(&printer.dtype(dtype, 0).ok_or_else(|| malformed("a dtype is not one that ndpeek knows"))?)
}

/// Spells a pickled dtype as NumPy would print it.
struct DTypePrinter<'a> {
    pickle: &'a Pickle,
    parts_left: usize,
}

impl DTypePrinter<'_> {
    fn dtype(&mut self, item: PickleItem, depth: usize) -> Option<Literal> {
        let pickle = self.pickle;
        self.parts_left = self.parts_left.checked_sub(1)?;
        limits::check_nesting(depth).ok()?;
        let (code, state) = match pickle.call(item)? {
            ("numpy.dtype", [code, ..], call) => (*code, pickle.items(call.state)?),
            (class, ..) => return class.ends_with("_to_stringdtype_kwargs").then(|| Literal::Text("O".to_owned())),
        };
        let &[_version, order, subarray, names, fields, size, ref rest @ ..] = state else { return None };
        if let Some(&[inner, shape]) = pickle.items(subarray) {
            let lengths = pickle.counts(shape)?.into_iter().map(|length| Literal::Int(length.into()));
            return Some(Literal::Tuple(vec![self.dtype(inner, depth + 1)?, Literal::Tuple(lengths.collect())]));
        }
        if let Some(names) = pickle.items(names) {
            return self.record(names, fields, size, depth);
        }
        if let Some(class) = pickle.global(code) {
            return Some(Literal::Name(class.strip_prefix("ml_dtypes.")?.to_owned()));
        }
        // A time's unit follows its metadata, as `(unit, multiplier, 1, 1)`.
        let unit = rest.get(2).and_then(|metadata| pickle.items(*pickle.items(*metadata)?.get(1)?));
        let unit = match unit {
            Some(&[unit, PickleItem::Int(count), ..]) if pickle.text(unit)? != "generic" => {
                format!("[{count}{}]", pickle.text(unit)?)
            }
            _ => String::new(),
        };
        Some(Literal::Text(format!("{:.1}{:.40}{unit}", pickle.text(order)?, pickle.text(code)?)))
    }

    /// `fields` maps each name, and each title, to `(dtype, offset)`.
    fn record(&mut self, names: &[PickleItem], fields: PickleItem, size: PickleItem, depth: usize) -> Option<Literal> {
        let pickle = self.pickle;
        let fields = pickle.pairs(fields)?.as_chunks().0;
        self.parts_left = self.parts_left.checked_sub(fields.len())?;
        let by_name: std::collections::HashMap<_, _> =
            fields.iter().map(|[name, field]| (pickle.text(*name), *field)).collect();
        let mut columns = [Vec::new(), Vec::new(), Vec::new()];
        for name in names {
            let name = pickle.text(*name)?;
            let &[dtype, offset, ..] = pickle.items(*by_name.get(&Some(name))?)? else { return None };
            self.parts_left = self.parts_left.checked_sub(name.len() / 64)?;
            columns[0].push(Literal::Text(name.to_owned()));
            columns[1].push(self.dtype(dtype, depth + 2)?);
            columns[2].push(Literal::Int(offset.count()?.into()));
        }
        let values = columns.map(Literal::List).into_iter().chain([Literal::Int(size.count()?.into())]);
        let keys = ["names", "formats", "offsets", "itemsize"].map(|key| Literal::Text(key.to_owned()));
        Some(Literal::Dict(keys.into_iter().zip(values).collect()))
    }
}

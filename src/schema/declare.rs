//! From a module's classes to the model of fields. A class that its own library would refuse is refused here.

mod annotation;
mod constant;
mod dataclass;
mod descriptor;
mod extension;

use std::cmp::Reverse;
use std::collections::btree_map::{BTreeMap, Entry};

use indexmap::{IndexMap, IndexSet};

use super::ClassChoice;
use super::fields::{Class, Declaration, DeclaredField, Library};
use super::python::{ClassBody, ClassMember, DATACLASSES, Module, TENSORFLOW, Term, XTRUCTURE};
use crate::model::{Content, Node};
use crate::{Error, Result, limits};

/// A clause that says why a field is refused.
type Refusal = String;

/// Reads a class from a module's source, in order to describe `data`.
pub async fn declare(source: &str, choice: &ClassChoice, data: &Node) -> Result<Declaration> {
    let reader = ClassReader::new(source)?;
    let root = reader.choose(choice, data)?;
    let mut classes = BTreeMap::new();
    let mut pending = vec![root];
    while let Some(place) = pending.pop() {
        if let Entry::Vacant(entry) = classes.entry(place) {
            let class = reader.class(place)?;
            pending.extend(class.fields.values().flat_map(|field| field.declared.classes()));
            entry.insert(class);
        }
    }
    let mut declaration = Declaration { root, classes };
    descriptor::measure_aggregates(&reader, &mut declaration)?;
    extension::check_defaults(&declaration).await?;
    Ok(declaration)
}

/// The names of the classes that a module declares, and of the one most likely to describe `data`.
pub fn classes_for(source: &str, data: &Node) -> Result<(Vec<String>, String)> {
    let reader = ClassReader::new(source)?;
    let likeliest = &reader.module.classes[reader.choose(&ClassChoice::Likeliest, data)?];
    Ok((reader.declared().into_keys().map(str::to_owned).collect(), likeliest.name.clone()))
}

fn nothing_declared() -> Error {
    Error::Request("it declares no dataclass, xtructure_dataclass or ExtensionType".to_owned())
}

fn refuse(line: usize, name: &str, cause: impl std::fmt::Display) -> Error {
    Error::Request(format!("line {line}: {name}: {cause}"))
}

struct ClassReader {
    module: Module,
    /// For each of the module's classes. One that belongs to no library declares nothing.
    libraries: Vec<Option<Library>>,
}

impl ClassReader {
    fn new(source: &str) -> Result<Self> {
        let mut reader = Self { module: Module::parse(source)?, libraries: Vec::new() };
        for place in 0..reader.module.classes.len() {
            let body = &reader.module.classes[place];
            let is_extension =
                |base: &Term| matches!(base.name_in(TENSORFLOW), Some("ExtensionType" | "BatchableExtensionType"));
            let own = decorator(body).map(|(library, _)| library);
            let inherited = reader.bases(place).find_map(|base| reader.libraries[base]);
            reader
                .libraries
                .push(body.bases.iter().any(is_extension).then_some(Library::ExtensionType).or(own).or(inherited));
        }
        Ok(reader)
    }

    fn declared(&self) -> IndexMap<&str, usize> {
        let classes = self.module.classes.iter().enumerate().filter(|(place, _)| self.libraries[*place].is_some());
        classes.map(|(place, body)| (body.name.as_str(), place)).collect()
    }

    fn choose(&self, choice: &ClassChoice, data: &Node) -> Result<usize> {
        let declared = self.declared();
        let names = declared.keys().copied().collect::<Vec<_>>().join(", ");
        match choice {
            _ if declared.is_empty() => Err(nothing_declared()),
            ClassChoice::Only if declared.len() == 1 => Ok(declared[0]),
            ClassChoice::Only => Err(Error::Request(format!("name one of its classes after a colon: {names}"))),
            ClassChoice::Named(name) => {
                let unknown = || Error::Request(format!("it declares no class {name}, only {names}"));
                declared.get(name.as_str()).copied().ok_or_else(unknown)
            }
            ClassChoice::Likeliest => self.likeliest(declared.into_values(), data).ok_or_else(nothing_declared),
        }
    }

    /// With nothing to go by the last class wins, as the one most likely to hold the others.
    fn likeliest(&self, places: impl Iterator<Item = usize>, data: &Node) -> Option<usize> {
        let keys: IndexSet<String> = match &data.content {
            Content::Group(members) => (0..members.count()).map(|index| members.key(index)).collect(),
            _ => IndexSet::new(),
        };
        let label = data.label.as_deref().map(|label| label.strip_suffix("Packed").unwrap_or(label));
        places.max_by_key(|place| {
            let lineage = self.lineage(*place).unwrap_or_default();
            let fields = lineage.iter().flat_map(|body| &body.members).filter(|member| member.annotation.is_some());
            let (found, absent): (Vec<_>, Vec<_>) = fields.partition(|member| keys.contains(&member.name));
            let has_its_name = label == Some(&self.module.classes[*place].name);
            (has_its_name, found.len(), Reverse(if found.is_empty() { 0 } else { absent.len() }))
        })
    }

    /// Those in the file. They come before the class itself.
    fn bases(&self, place: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.module.classes[place].bases.iter().filter_map(move |base| match base.head() {
            Term::Class(base) if *base < place => Some(*base),
            _ => None,
        })
    }

    /// The class and its ancestors, each after those that it overrides.
    fn lineage(&self, place: usize) -> Result<Vec<&ClassBody>> {
        fn visit(reader: &ClassReader, place: usize, depth: usize, order: &mut IndexSet<usize>) -> Result<()> {
            limits::check_nesting(depth)?;
            if !order.contains(&place) {
                reader.bases(place).rev().try_for_each(|base| visit(reader, base, depth + 1, order))?;
                order.insert(place);
            }
            Ok(())
        }
        let mut order = IndexSet::new();
        visit(self, place, 0, &mut order)?;
        Ok(order.into_iter().map(|place| &self.module.classes[place]).collect())
    }

    fn class(&self, place: usize) -> Result<Class> {
        let body = &self.module.classes[place];
        let lineage = self.lineage(place)?;
        let library = self.libraries[place].ok_or_else(nothing_declared)?;
        let fields = match library {
            Library::ExtensionType => extension::fields(self, &lineage)?,
            Library::Xtructure => descriptor::fields(self, &lineage, place)?,
            Library::Dataclass | Library::Muutils => dataclass::fields(self, &lineage)?,
        };
        let registered = body.members.iter().rfind(|member| member.name == "__name__");
        let registered_name = registered.and_then(|member| member.value.as_ref()?.term.as_str()).map(str::to_owned);
        Ok(Class { name: body.name.clone(), library, fields, registered_name, aggregate_bits: None })
    }
}

/// The decorator that makes the class a dataclass of some kind.
fn decorator(body: &ClassBody) -> Option<(Library, &Term)> {
    body.decorators.iter().find_map(|decorator| {
        let library = match decorator.head().name_in(DATACLASSES).or(decorator.head().name_in(XTRUCTURE))? {
            "dataclass" => Library::Dataclass,
            "serializable_dataclass" => Library::Muutils,
            "xtructure_dataclass" => Library::Xtructure,
            _ => return None,
        };
        Some((library, decorator))
    })
}

/// Gathers the fields of a lineage. `read` sees each member with the field that it overrides, which keeps its place.
fn gather(
    lineage: &[&ClassBody],
    mut read: impl FnMut(&ClassBody, &ClassMember, Option<&DeclaredField>) -> Result<Option<DeclaredField>, Refusal>,
) -> Result<IndexMap<String, DeclaredField>> {
    let mut fields = IndexMap::new();
    for body in lineage {
        for member in &body.members {
            let refused = |cause| refuse(member.line, &format!("{}.{}", body.name, member.name), cause);
            let field = read(body, member, fields.get(&member.name)).map_err(refused)?;
            fields.extend(field.map(|field| (member.name.clone(), field)));
        }
    }
    Ok(fields)
}

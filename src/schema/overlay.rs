//! A tree as its declaration sees it: with declared types, with defaults for absent fields, and with bits unpacked.
//! Nothing is read until it is asked for.

use std::rc::Rc;

use async_trait::async_trait;
use futures::FutureExt;
use indexmap::IndexMap;

use super::batch;
use super::changed::with_changed_items;
use super::check::{TensorForm, fits};
use super::fields::{Declaration, DeclaredField, Default, Library, Type};
use crate::Result;
use crate::format::tensorflow::structure::FIELDS;
use crate::model::{Content, Declared, FieldPath, Members, Node, Outline, PythonStep, Value};

pub async fn overlay(declaration: Rc<Declaration>, root: Node) -> Result<Node> {
    let declared = declaration.type_of_root(&root);
    let tensor = if matches!(declared, Type::SpecsOf(_)) { TensorForm::AsSpec } else { TensorForm::AsData };
    let annotation = (tensor == TensorForm::AsData).then(|| declaration.spell(&declared));
    let root = Overlay { declaration, tensor }.lay(root, &declared).await?;
    Ok(Node { declared: annotation.and_then(|annotation| stored(&annotation)), ..root })
}

fn stored(annotation: &str) -> Option<Box<Declared>> {
    Some(Box::new(Declared { annotation: annotation.to_owned(), is_default: false }))
}

#[derive(Clone)]
struct Overlay {
    declaration: Rc<Declaration>,
    tensor: TensorForm,
}

impl Overlay {
    /// What holds no class is left as it is, and so keeps its format's own fast ways of being read.
    async fn lay(&self, node: Node, declared: &Type) -> Result<Node> {
        if !declared.holds_a_class() || matches!(node.content, Content::Array(_) | Content::Value(_)) {
            return Ok(node);
        }
        let group = |inner: &Rc<dyn Members>, each| {
            Content::Group(Rc::new(OverlaidGroup {
                overlay: self.clone(),
                inner: inner.clone(),
                each,
                absent: Vec::new(),
            }))
        };
        let content = match (declared, &node.content) {
            (Type::Union(options), _) => return Box::pin(self.lay_union(node, options)).await,
            (Type::Class(class) | Type::SpecsOf(class), Content::Group(inner))
                if self.declaration.class(*class).has_spec(&node) =>
            {
                group(inner, ChildRule::SpecOf(*class))
            }
            (Type::Class(class), Content::Group(_)) if self.tensor == TensorForm::AsData => {
                return Ok(self.lay_class(node, *class).await);
            }
            (Type::SpecsOf(_), Content::Group(inner)) => group(inner, ChildRule::Is(declared.clone())),
            (Type::Mapping(parts), Content::Group(inner)) => group(inner, ChildRule::Is(parts[1].clone())),
            (Type::Sequence(..) | Type::Tuple(..) | Type::SpecsOf(_), _) => return Ok(self.lay_items(node, declared)),
            _ => return Ok(node),
        };
        Ok(Node { content, ..node })
    }

    fn lay_items(&self, node: Node, declared: &Type) -> Node {
        let overlay = self.clone();
        let declared = declared.clone();
        let change = move |index: u64, item| {
            let own = match &declared {
                Type::Sequence(item, _) => &**item,
                Type::Tuple(items, _) => {
                    usize::try_from(index).ok().and_then(|index| items.get(index)).unwrap_or(&Type::Any)
                }
                specs => specs,
            };
            let overlay = overlay.clone();
            let own = own.clone();
            async move { overlay.lay(item, &own).await }.boxed_local()
        };
        with_changed_items(node, self.declaration.keeps_values(), Box::new(change))
    }

    /// By the first option that fits. If only one could describe a collection, it does so even with faults.
    async fn lay_union(&self, node: Node, options: &[Type]) -> Result<Node> {
        let options: Vec<&Type> = options.iter().filter(|option| !matches!(option, Type::Scalar(_))).collect();
        for option in &options {
            if options.len() == 1 || fits(&self.declaration, self.tensor, &node, option).await? {
                return self.lay(node, option).await;
            }
        }
        Ok(node)
    }

    async fn lay_class(&self, node: Node, place: usize) -> Node {
        let class = self.declaration.class(place);
        match &node.content {
            _ if class.library == Library::Xtructure => {
                batch::lay(&self.declaration, class, node, &FieldPath::default()).await.0
            }
            Content::Group(inner) => {
                let mut is_absent: Vec<bool> = class.fields.values().map(|field| field.default.is_some()).collect();
                for field in (0..inner.count()).filter_map(|index| class.fields.get_index_of(&inner.key(index))) {
                    is_absent[field] = false;
                }
                let absent = (0..is_absent.len()).filter(|field| is_absent[*field]).collect();
                let group = OverlaidGroup {
                    overlay: self.clone(),
                    inner: inner.clone(),
                    each: ChildRule::FieldOf(place),
                    absent,
                };
                Node { content: Content::Group(Rc::new(group)), ..node }
            }
            _ => node,
        }
    }
}

/// What describes each child of a group.
enum ChildRule {
    Is(Type),
    FieldOf(usize),
    /// Only the child `fields` is described, by this class.
    SpecOf(usize),
}

struct OverlaidGroup {
    overlay: Overlay,
    inner: Rc<dyn Members>,
    each: ChildRule,
    /// The places of the class's fields that take their defaults. They follow the stored ones.
    absent: Vec<usize>,
}

impl OverlaidGroup {
    fn fields(&self) -> Option<&IndexMap<String, DeclaredField>> {
        let ChildRule::FieldOf(class) = self.each else { return None };
        Some(&self.overlay.declaration.class(class).fields)
    }

    fn absent(&self, index: usize) -> Option<(&String, &DeclaredField)> {
        self.fields()?.get_index(*self.absent.get(index.checked_sub(self.inner.count())?)?)
    }

    async fn child(&self, key: &str, child: Node) -> Result<Node> {
        match (&self.each, self.fields().and_then(|fields| fields.get(key))) {
            (_, Some(field)) => {
                Ok(Node { declared: stored(&field.annotation), ..self.overlay.lay(child, &field.declared).await? })
            }
            (ChildRule::Is(declared), _) => self.overlay.lay(child, declared).await,
            (ChildRule::SpecOf(class), _) if key == FIELDS => Ok(self.overlay.lay_class(child, *class).await),
            _ => Ok(child),
        }
    }
}

fn default_of(name: &str, field: &DeclaredField) -> Option<Node> {
    let node = match field.default.as_ref()? {
        Default::Constant(node) => Node::clone(node),
        Default::Code(source) => Node::from(Value::Text(source.clone())).labelled("code, not run"),
    };
    let declared = Some(Box::new(Declared { annotation: field.annotation.clone(), is_default: true }));
    Some(Node { declared, ..node }.reached_by(PythonStep::key(name)))
}

#[async_trait(?Send)]
impl Members for OverlaidGroup {
    fn count(&self) -> usize {
        self.inner.count() + self.absent.len()
    }

    fn key(&self, index: usize) -> String {
        self.absent(index).map_or_else(|| self.inner.key(index), |(name, _)| name.clone())
    }

    fn typed_key(&self, index: usize) -> Value {
        self.absent(index).map_or_else(|| self.inner.typed_key(index), |(name, _)| Value::Text(name.clone()))
    }

    async fn get(&self, index: usize) -> Result<Node> {
        match self.absent(index).and_then(|(name, field)| default_of(name, field)) {
            Some(default) => Ok(default),
            None => self.child(&self.inner.key(index), self.inner.get(index).await?).await,
        }
    }

    async fn find(&self, key: &str) -> Result<Option<Node>> {
        match self.inner.find(key).await? {
            Some(child) => self.child(key, child).await.map(Some),
            None => Ok(self.fields().and_then(|fields| default_of(key, fields.get(key)?))),
        }
    }

    fn hint(&self, index: usize) -> Option<Outline> {
        let hint = (index < self.inner.count()).then(|| self.inner.hint(index))??;
        let field = self.fields().and_then(|fields| fields.get(&self.inner.key(index)));
        Some(Outline { declared: field.and_then(|field| stored(&field.annotation)), ..hint })
    }
}

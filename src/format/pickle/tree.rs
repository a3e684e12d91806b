//! A pickle's objects as nodes. Each is made when asked for, so shared objects and cycles stay references.

use std::rc::Rc;

use async_trait::async_trait;

use super::entries::{PickleEntries, Reach};
use super::object::{Object, Pickle, PickleItem};
use super::scalar::Scalar;
use super::{ndarray, tensor};
use crate::Result;
use crate::model::{Items, Members, Node, Outline, PythonStep, Shared, Value};

pub async fn node(pickle: &Rc<Pickle>, item: PickleItem) -> Result<Node> {
    if let Some(scalar) = Scalar::of(pickle, item) {
        return Ok(scalar.read(pickle).await?.into());
    }
    let mut node = match (tensor::node(pickle, item).await?, ndarray::Pickled::of(pickle, item)) {
        (Some(tensor), _) => tensor,
        (_, Some(array)) => array.node(pickle).await?,
        _ => container(pickle, item).await?,
    };
    if let Some(index) = pickle.shared_index(item).filter(|_| node.outline().len != Some(0)) {
        node.shared = Some(Shared { id: (pickle.number, index), anchor: None });
    }
    Ok(node)
}

async fn container(pickle: &Rc<Pickle>, item: PickleItem) -> Result<Node> {
    let list = |holder: PickleItem| PickleSequence::node(pickle, holder, vec![pickle.sequence(holder).len() as u64]);
    let set = |holder: PickleItem| list(holder).labelled("set").reached_by(PythonStep::new(&[], "list(", ")"));
    let Some((class, arguments, call)) = pickle.call(item) else {
        return match pickle.object(item) {
            Some(Object::Set(_)) => Ok(set(item)),
            Some(Object::List(_) | Object::Tuple(_)) => Ok(list(item)),
            _ => group(pickle, item).await,
        };
    };
    let node = match (class, arguments) {
        ("collections.OrderedDict", _) => return group(pickle, item).await,
        ("builtins.set" | "builtins.frozenset", [items]) => return Ok(set(*items)),
        _ if !call.appended.is_empty() => list(item),
        ("collections.deque", []) => list(item),
        ("torch.Size" | "collections.deque", [items, ..]) => list(*items),
        ("copyreg._reconstructor", [_, _, items]) if pickle.items(*items).is_some() => list(*items),
        // A named tuple.
        (_, [_, ..]) if call.is_new && matches!(call.state, PickleItem::None) => list(call.arguments),
        _ => group(pickle, item).await?,
    };
    let class = match (class, arguments) {
        ("copyreg._reconstructor", [own, ..]) => pickle.global(*own).unwrap_or(class),
        _ => class,
    };
    Ok(node.labelled(class.rsplit('.').next().unwrap_or(class)).with_storage_detail("Class", class))
}

async fn group(pickle: &Rc<Pickle>, item: PickleItem) -> Result<Node> {
    let index = pickle.shared_index(item);
    let known = index.and_then(|index| pickle.shared_entries.borrow().get(&index).cloned());
    let entries = match known {
        Some(entries) => entries,
        None => Rc::new(PickleEntries::of(pickle, item).await?),
    };
    pickle.shared_entries.borrow_mut().extend(index.map(|index| (index, entries.clone())));
    let node = Node::group(PickleGroup { pickle: pickle.clone(), entries: entries.clone() });
    Ok(entries.arguments.iter().fold(node, |node, arguments| node.with_storage_detail("Made from", arguments)))
}

struct PickleGroup {
    pickle: Rc<Pickle>,
    entries: Rc<PickleEntries>,
}

#[async_trait(?Send)]
impl Members for PickleGroup {
    fn count(&self) -> usize {
        self.entries.children.len()
    }

    fn key(&self, index: usize) -> String {
        self.entries.children.get_index(index).map(|(key, _)| key.clone()).unwrap_or_default()
    }

    fn typed_key(&self, index: usize) -> Value {
        match self.entries.children[index].0 {
            Reach::Int(number) => Value::Int(number.into()),
            _ => Value::Text(self.key(index)),
        }
    }

    async fn get(&self, index: usize) -> Result<Node> {
        let (reach, item) = self.entries.children[index];
        Ok(node(&self.pickle, item).await?.reached_by(reach.step(&self.key(index))))
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.entries.children.get_index_of(key)
    }

    fn hint(&self, index: usize) -> Option<Outline> {
        tensor::hint(&self.pickle, self.entries.children[index].1)
    }
}

/// Some of the items of a list, as lists nested to a shape.
pub struct PickleSequence {
    pickle: Rc<Pickle>,
    holder: PickleItem,
    start: u64,
    shape: Vec<u64>,
}

impl PickleSequence {
    /// `holder` must have the items to fill `shape`, which has an axis.
    pub fn node(pickle: &Rc<Pickle>, holder: PickleItem, shape: Vec<u64>) -> Node {
        Node::list(Self { pickle: pickle.clone(), holder, start: 0, shape })
    }
}

#[async_trait(?Send)]
impl Items for PickleSequence {
    fn known_count(&self) -> Option<u64> {
        Some(self.shape[0])
    }

    async fn count(&self) -> Result<u64> {
        Ok(self.shape[0])
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        if index >= self.shape[0] {
            return Ok(None);
        }
        let pickle = self.pickle.clone();
        let holder = self.holder;
        let shape = self.shape[1..].to_vec();
        let start = self.start + index * shape.iter().product::<u64>();
        if !shape.is_empty() {
            return Ok(Some(Node::list(Self { pickle, holder, start, shape })));
        }
        let item = node(&pickle, pickle.sequence(holder)[start as usize]).await?;
        let has_steps = !item.python.is_empty();
        Ok(Some(if has_steps { item.reached_by(PythonStep::new(&[], "", &format!("[{index}]"))) } else { item }))
    }
}

//! The named children of a dict or an object.

use indexmap::IndexMap;

use super::object::{Object, Pickle, PickleItem, PickledCall};
use super::scalar::Scalar;
use crate::model::{PythonStep, is_python_name, python_string};
use crate::{Result, limits};

/// The text of a key that is not a string stops after so many parts, since shared tuples can spell a vast one.
const MAX_KEY_PARTS: usize = 64;
const MAX_KEY_PART_LENGTH: usize = 200;

#[derive(Default)]
pub struct PickleEntries {
    pub children: IndexMap<String, (Reach, PickleItem)>,
    /// What an object was made from, where its state takes the place of that among the children.
    pub arguments: Option<String>,
    /// One shared text can spell any number of keys.
    key_bytes: u64,
}

/// How Python gets from the parent to a child.
#[derive(Clone, Copy)]
pub enum Reach {
    Text,
    Int(i64),
    /// By its place among a dict's values.
    Place(usize),
    Attribute,
    /// By its place in what `__reduce_ex__` returns.
    Reduced(usize),
    Itself,
}

impl Reach {
    pub fn step(self, key: &str) -> PythonStep {
        match self {
            Self::Text => PythonStep::key(key),
            Self::Int(number) => PythonStep::new(&[], "", &format!("[{number}]")),
            Self::Place(place) => PythonStep::new(&[], "list(", &format!(".values())[{place}]")),
            // The dot tells an attribute from an item of the same name.
            Self::Attribute if key.strip_prefix('.').is_some_and(is_python_name) => PythonStep::new(&[], "", key),
            Self::Attribute if is_python_name(key) => PythonStep::new(&[], "", &format!(".{key}")),
            Self::Attribute => PythonStep::new(&[], "getattr(", &format!(", {})", python_string(key))),
            Self::Reduced(place) => PythonStep::new(&[], "", &format!(".__reduce_ex__(2)[{place}]")),
            Self::Itself => PythonStep::default(),
        }
    }
}

impl PickleEntries {
    pub async fn of(pickle: &Pickle, item: PickleItem) -> Result<Self> {
        let mut entries = Self::default();
        match (pickle.call(item), pickle.object(item)) {
            (Some((class, arguments, call)), _) => entries.add_object(pickle, class, arguments, call).await?,
            (_, Some(Object::Persistent(identifier))) => {
                entries.add("identifier".to_owned(), Reach::Itself, *identifier)?;
            }
            _ => entries.add_pairs(pickle, pickle.pairs(item).unwrap_or_default()).await?,
        }
        Ok(entries)
    }

    async fn add_object(
        &mut self,
        pickle: &Pickle,
        class: &str,
        arguments: &[PickleItem],
        call: &PickledCall,
    ) -> Result<()> {
        match (class, arguments) {
            ("copyreg._reconstructor", [_, _, base])
                if *base != PickleItem::None && Scalar::of(pickle, *base).is_some() =>
            {
                self.arguments = Some(key_text(pickle, *base).await?);
            }
            ("collections.Counter", [dict]) | ("copyreg._reconstructor", [_, _, dict]) => {
                self.add_pairs(pickle, pickle.pairs(*dict).unwrap_or_default()).await?;
            }
            // Python 2 passed a list of pairs.
            ("collections.OrderedDict", [list]) => {
                let pairs = pickle.items(*list).unwrap_or_default().iter().filter_map(|pair| pickle.items(*pair));
                let pairs: Vec<PickleItem> = pairs.filter(|pair| pair.len() == 2).flatten().copied().collect();
                self.add_pairs(pickle, &pairs).await?;
            }
            ("collections.defaultdict", _) | (_, []) => {}
            _ if call.assigned.is_empty() && pickle.pairs(call.state).is_none() => {
                self.add("args".to_owned(), Reach::Reduced(1), call.arguments)?;
            }
            _ => self.arguments = key_text(pickle, call.arguments).await.ok(),
        }
        self.add_pairs(pickle, &call.assigned).await?;
        // All that a state dict keeps there is its modules' version numbers.
        if class != "collections.OrderedDict" {
            self.add_state(pickle, call.state).await?;
        }
        Ok(())
    }

    /// An object's `__dict__`, that and its slots, or whatever its `__getstate__` chose.
    async fn add_state(&mut self, pickle: &Pickle, state: PickleItem) -> Result<()> {
        let is_dict = |item: &PickleItem| matches!(item, PickleItem::None) || pickle.pairs(*item).is_some();
        let dicts = pickle.items(state).filter(|parts| parts.len() == 2).unwrap_or(std::slice::from_ref(&state));
        if !dicts.iter().all(is_dict) {
            return self.add("state".to_owned(), Reach::Reduced(2), state);
        }
        for [name, value] in dicts.iter().flat_map(|dict| pickle.pairs(*dict).unwrap_or_default().as_chunks().0) {
            // A dict whose items are attributes too holds each twice.
            let name = key_text(pickle, *name).await?;
            match self.children.get(&name) {
                Some((_, item)) if item == value => self.count(&name)?,
                Some(_) => self.add(format!(".{name}"), Reach::Attribute, *value)?,
                None => self.add(name, Reach::Attribute, *value)?,
            }
        }
        Ok(())
    }

    async fn add_pairs(&mut self, pickle: &Pickle, pairs: &[PickleItem]) -> Result<()> {
        for [key, value] in pairs.as_chunks().0 {
            let reach = match (key, pickle.object(*key)) {
                (PickleItem::Int(number), _) => Reach::Int(*number),
                (_, Some(Object::Text(_) | Object::OldText(_))) => Reach::Text,
                _ => Reach::Place(self.children.len()),
            };
            self.add(key_text(pickle, *key).await?, reach, *value)?;
        }
        Ok(())
    }

    /// Different keys can have one text, as `1` and `"1"` do.
    fn add(&mut self, mut key: String, mut reach: Reach, value: PickleItem) -> Result<()> {
        while self.children.contains_key(&key) {
            let place = self.children.len();
            (key, reach) = ([key, format!(" (#{place})")].concat(), Reach::Place(place));
        }
        self.count(&key)?;
        self.children.insert(key, (reach, value));
        Ok(())
    }

    fn count(&mut self, key: &str) -> Result<()> {
        self.key_bytes += key.len() as u64;
        limits::check_whole("a dict with keys", self.key_bytes).map(drop)
    }
}

/// As Python's `str` gives it, for values and tuples of them.
async fn key_text(pickle: &Pickle, key: PickleItem) -> Result<String> {
    enum Part {
        Item(PickleItem),
        Punctuation(&'static str),
    }
    if let Some(scalar) = Scalar::of(pickle, key) {
        return Ok(scalar.read(pickle).await?.to_string());
    }
    let mut text = String::new();
    let mut pending = vec![Part::Item(key)];
    for _ in 0..MAX_KEY_PARTS {
        let item = match pending.pop() {
            None => return Ok(text),
            Some(Part::Item(item)) => item,
            Some(Part::Punctuation(mark)) => {
                text += mark;
                continue;
            }
        };
        if let Some(scalar) = Scalar::of(pickle, item) {
            let value = scalar.read(pickle).await?.abbreviated(MAX_KEY_PART_LENGTH);
            text += &value.as_str().map_or_else(|| value.to_string(), |inner| format!("'{inner}'"));
            continue;
        }
        let (class, items) = pickle.call(item).map_or(("", pickle.sequence(item)), |(class, items, _)| (class, items));
        text = text + class.rsplit('.').next().unwrap_or_default() + "(";
        pending.push(Part::Punctuation(if class.is_empty() && items.len() == 1 { ",)" } else { ")" }));
        for (place, item) in items.iter().enumerate().take(MAX_KEY_PARTS).rev() {
            pending.push(Part::Item(*item));
            pending.extend((place > 0).then_some(Part::Punctuation(", ")));
        }
    }
    Ok(if pending.is_empty() { text } else { text + "…" })
}

//! Where the stubs in a document lead.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexSet;

use super::Json;
use super::lines::Lines;
use super::list::Texts;
use super::marker::Meaning;
use crate::container::{Folder, Member};
use crate::format::foreign;
use crate::model::Shared;
use crate::{Error, Result, limits};

/// Outside an archive, stubs lead nowhere.
#[derive(Default)]
pub struct StubScope {
    archive: Option<Rc<ZanjArchive>>,
    /// The member that holds the document, and the scope of the stub that led to it.
    within: Option<(String, Rc<Self>)>,
}

struct ZanjArchive {
    folder: Folder,
    /// How many rows each `.jsonl` member is said to have.
    lengths: HashMap<String, u64>,
    /// Numbers the `.jsonl` members as they are opened.
    opened: RefCell<IndexSet<String>>,
}

/// The items of a list that may have been moved to a member.
pub enum ListItems {
    Inline(Box<dyn Iterator<Item = Json>>),
    External(Texts, u64),
}

impl StubScope {
    pub fn of_archive(folder: Folder, lengths: HashMap<String, u64>) -> Rc<Self> {
        Rc::new(Self {
            archive: Some(Rc::new(ZanjArchive { folder, lengths, opened: RefCell::default() })),
            within: None,
        })
    }

    pub fn is_archive(&self) -> bool {
        self.archive.is_some()
    }

    pub fn is_remote(&self) -> bool {
        self.archive.as_ref().is_some_and(|archive| archive.folder.is_remote())
    }

    /// The number of rows that the archive gives for a stub's member.
    pub fn stated_length(&self, stub: &Json) -> Option<u64> {
        let listed = || self.archive.as_ref()?.lengths.get(&reference(stub).ok()?).copied();
        stub.get("len(data)").and_then(|length| length.as_u64()).or_else(listed)
    }

    pub async fn member(&self, stub: &Json) -> Result<Member> {
        let name = reference(stub)?;
        let Some(archive) = &self.archive else {
            return Err(Error::Unsupported(format!("the data is in {name}; open the whole archive or its folder")));
        };
        let member = archive.folder.require(&name).await?;
        foreign::refuse_stand_in(&member).await.map_err(|error| error.within(name))?;
        Ok(member)
    }

    /// A stub's `.jsonl` member, and the scope of the stubs in its rows.
    pub async fn enter(self: &Rc<Self>, stub: &Json) -> Result<(Member, Rc<Self>)> {
        let name = reference(stub)?;
        let around = std::iter::successors(self.within.as_ref(), |(_, outer)| outer.within.as_ref());
        for (depth, (outer, _)) in around.enumerate() {
            limits::check_nesting(depth + 1)?;
            if *outer == name {
                return Err(Error::malformed("ZANJ", format!("the member {name} refers to itself")));
            }
        }
        let scope = Self { archive: self.archive.clone(), within: Some((name, self.clone())) };
        Ok((self.member(stub).await?, Rc::new(scope)))
    }

    /// Tells this scope's member from the others, since many stubs could name it.
    pub fn identity(&self) -> Option<Shared> {
        let (archive, (name, _)) = (self.archive.as_ref()?, self.within.as_ref()?);
        let number = archive.opened.borrow_mut().insert_full(name.clone()).0;
        Some(Shared { id: (Rc::as_ptr(archive).addr(), number), anchor: None })
    }

    /// The writer goes over its own output again, so any list inside a marked object may have become a stub.
    pub async fn list(self: &Rc<Self>, json: &Json) -> Result<ListItems> {
        match Meaning::of(json) {
            None if json.is_list() => Ok(ListItems::Inline(Box::new(json.items()))),
            Some(Meaning::ExternalList(_)) => {
                Ok(ListItems::External(Texts::Lines(Box::new(Lines::new(self.enter(json).await?.0.source, 0))), 0))
            }
            _ => Err(Error::malformed("as an inline array", "its data is not nested as its shape says")),
        }
    }
}

impl ListItems {
    pub async fn next(&mut self) -> Result<Option<Json>> {
        match self {
            Self::Inline(items) => Ok(items.next()),
            Self::External(rows, next) => {
                *next += 1;
                rows.get(*next - 1).await
            }
        }
    }
}

/// The member's name, which is opaque: it is never normalised.
fn reference(stub: &Json) -> Result<String> {
    stub.get("$ref").and_then(|name| name.as_string()).ok_or_else(|| Error::malformed("ZANJ", "a stub has no $ref"))
}

//! The worker's side: open files, and jobs on them with progress and cancellation.
//!
//! A front end sends a [`Job`] to a pool. Each of the pool's workers, a thread or a web worker, has its own
//! [`Engine`], which opens whatever files the jobs name. So a job carries all that it needs, and a worker can be
//! replaced at any time.

mod allowance;
mod browsing;
mod declarations;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod document;
mod job;
pub mod jobs;
mod matches;
mod values;
mod vocabulary;
pub(crate) mod wire;
mod work;
mod worker;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use hashlink::LruCache;
use web_time::Instant;

#[cfg(not(target_arch = "wasm32"))]
pub use self::disk::Disk;
pub use self::document::{Document, Location, Operand, Place, Schema, Subject};
pub use self::job::{Job, Updates};
pub use self::work::{Load, UnitResult, WorkUnit};
pub use self::worker::serve;
use crate::analysis::expr::Evaluated;
use crate::analysis::table::Table;
use crate::format::{Input, Readers};
use crate::model::{Array, Node};
use crate::part::{self, call_in, part};
use crate::schema::Unpacking;
use crate::{Error, Result};

const MAX_DOCUMENTS: usize = 64;
const MAX_NODES: usize = 256;
const MAX_TABLES: usize = 2;
const MAX_VOCABULARIES: usize = 4;
/// About what a worker folds in a second, at the least.
const BYTES_PER_SECOND: f64 = 1e9;
/// A first opening includes compiling the reader, which the other workers are then spared.
const QUICK_OPENING_SECONDS: f64 = 0.25;
const MIN_SHARED_BYTES: u64 = 8 << 20;

/// How a worker gets at the files that a [`Location`] names.
#[async_trait(?Send)]
pub trait Host {
    async fn open(&self, location: &Location) -> Result<Input>;
}

/// Shared, so that two jobs that want one node read it once, and so that cancelling one loses no work.
type SharedLoad<T> = Shared<LocalBoxFuture<'static, Result<T>>>;

#[derive(Clone)]
struct Root {
    node: Node,
    input: Input,
    opening_time: Duration,
}

pub struct Engine {
    host: Rc<dyn Host>,
    browsing: browsing::Browsing,
    roots: RefCell<LruCache<Document, SharedLoad<Root>>>,
    /// Nodes hold indexes and checksums under way, so those in use are kept.
    nodes: RefCell<LruCache<Place, SharedLoad<Node>>>,
    /// Each holds the order of its rows under its latest query.
    tables: RefCell<LruCache<Place, SharedLoad<Rc<Table>>>>,
    values: values::RecentValues,
    /// By the place of the folder that each was looked for in.
    vocabularies: RefCell<LruCache<Place, SharedLoad<Option<Rc<vocabulary::Vocabulary>>>>>,
}

impl Engine {
    pub fn new(host: impl Host + 'static) -> Self {
        let roots = LruCache::new(MAX_DOCUMENTS).into();
        let nodes = LruCache::new(MAX_NODES).into();
        Self {
            host: Rc::new(host),
            browsing: Default::default(),
            roots,
            nodes,
            tables: LruCache::new(MAX_TABLES).into(),
            values: Default::default(),
            vocabularies: LruCache::new(MAX_VOCABULARIES).into(),
        }
    }

    /// The bytes or the folder that the document is read from, or would be if a reader took it.
    pub async fn input(&self, document: &Document) -> Result<Input> {
        match self.stored_root(&document.as_stored()).await {
            Ok(root) => Ok(root.input),
            Err(_) => self.host.open(&document.location).await,
        }
    }

    /// A failure names the field. The front end adds the file's name.
    pub async fn node(&self, place: &Place) -> Result<Node> {
        let mut node = self.root(&place.document).await?.node;
        let length = place.path.keys().len();
        let at = |depth| place.document.at(place.path.ancestor(depth));
        // A step that is kept needs no parent, so the walk starts at the deepest one.
        let deepest_kept = (1..=length).rev().find(|depth| self.nodes.borrow().contains_key(&at(*depth)));
        for depth in deepest_kept.unwrap_or(1)..=length {
            let step = at(depth);
            let path = step.path.clone();
            node = kept(&self.nodes, &step, async move { node.step_to(&path).await }).await?;
        }
        Ok(node)
    }

    pub async fn array(&self, subject: &Subject) -> Result<Array> {
        let array = async {
            let rearranged = match subject.operand == Operand::Field && subject.expr.only_rearranges() {
                true => subject.expr.rearrange(&self.array_at(&subject.place).await?)?,
                false => None,
            };
            match rearranged {
                Some(array) => array.slice(&subject.window),
                None => self.value(subject).await?.array.slice(&subject.window),
            }
        };
        array.await.map_err(|error| subject.place.blame(error))
    }

    /// Of the subject's expression, whatever its window.
    pub async fn value(&self, subject: &Subject) -> Result<Evaluated> {
        let engine = self;
        call_in!(derive, values::evaluate(engine: &'a Engine, subject: &'a Subject) -> Evaluated).await
    }

    async fn array_at(&self, place: &Place) -> Result<Array> {
        self.node(place).await?.as_array().await?.ok_or_else(|| Error::Request("this is not an array".to_owned()))
    }

    pub async fn table(&self, place: &Place) -> Result<Rc<Table>> {
        let node = self.node(place).await?;
        let not_a_table = || Error::Request("this is not a table".to_owned());
        let table = async move { Ok(Rc::new(Table::new(node.rows().await?.ok_or_else(not_a_table)?))) };
        kept(&self.tables, place, table).await.map_err(|error| place.blame(error))
    }

    /// Whether other workers, which must each open the document for themselves, would speed up a pass over `bytes`.
    pub async fn is_worth_opening_again(&self, document: &Document, bytes: u64) -> Result<bool> {
        let opening = self.root(document).await?.opening_time.as_secs_f64();
        Ok(bytes >= MIN_SHARED_BYTES
            && (opening < QUICK_OPENING_SECONDS || opening < bytes as f64 / BYTES_PER_SECOND / 4.0))
    }

    /// Forgets everything read from `location`, under any settings.
    pub fn close(&self, location: &Location) {
        self.forget(&|document| document.location == *location);
    }

    fn forget(&self, is_done_with: &dyn Fn(&Document) -> bool) {
        self.browsing.forget(is_done_with);
        self.values.forget(is_done_with);
        forget(&self.vocabularies, |place| is_done_with(&place.document));
        forget(&self.roots, is_done_with);
        forget(&self.tables, |place| is_done_with(&place.document));
        forget(&self.nodes, |place| is_done_with(&place.document));
    }

    async fn root(&self, document: &Document) -> Result<Root> {
        let stored = self.stored_root(&document.as_stored()).await?;
        let mut node = stored.node.clone();
        for unpacking in &document.unpackings {
            let apply = part!("worker", derive, fn(&Unpacking, Node) -> Result<Node>, Unpacking::apply);
            node = apply.await?(unpacking, node)?;
        }
        let Some(schema) = document.schema.clone() else { return Ok(Root { node, ..stored }) };
        let overlaid = declarations::overlay(self.host.clone(), schema, node);
        kept(&self.roots, document, async move { Ok(Root { node: overlaid.await?, ..stored }) }).await
    }

    async fn stored_root(&self, document: &Document) -> Result<Root> {
        let host = self.host.clone();
        let location = document.location.clone();
        let open = async move {
            let began = Instant::now();
            let waited_before = part::time_waited();
            let input = host.open(&location).await?;
            let node = Readers::default().open(input.clone()).await?;
            // Other workers will find the reader downloaded.
            let opening_time = began.elapsed().saturating_sub(part::time_waited() - waited_before);
            Ok(Root { node, input, opening_time })
        };
        kept(&self.roots, document, open).await
    }
}

/// Failures are not kept, since a download may work the next time.
async fn kept<K: Clone + Eq + std::hash::Hash, T: Clone>(
    cache: &RefCell<LruCache<K, SharedLoad<T>>>,
    key: &K,
    load: impl Future<Output = Result<T>> + 'static,
) -> Result<T> {
    let loading = cache.borrow_mut().remove(key).unwrap_or_else(|| load.boxed_local().shared());
    cache.borrow_mut().insert(key.clone(), loading.clone());
    let loaded = loading.await;
    if loaded.is_err() {
        cache.borrow_mut().remove(key);
    }
    loaded
}

fn forget<K: Clone + Eq + std::hash::Hash, T>(cache: &RefCell<LruCache<K, T>>, matches: impl Fn(&K) -> bool) {
    let mut cache = cache.borrow_mut();
    let keys: Vec<K> = cache.iter().map(|(key, _)| key).filter(|key| matches(key)).cloned().collect();
    keys.iter().for_each(|key| _ = cache.remove(key));
}

//! Reads the Python file that a [`Schema`] names, and puts it to work on a document.

use std::cell::RefCell;
use std::rc::Rc;

use futures::FutureExt;

use super::{Document, Engine, Host, Location, Schema, Updates};
use crate::format::{Input, text};
use crate::model::{FieldPath, Node};
use crate::part::call_in;
use crate::schema::{self, Declaration, Fault};
use crate::{Error, Result, limits};

const FAULTS_AN_UPDATE: usize = 256;

pub async fn overlay(host: Rc<dyn Host>, schema: Schema, root: Node) -> Result<Node> {
    call_in!(read_python, read_and_overlay(host: Rc<dyn Host>, schema: Schema, root: Node) -> Node).await
}

async fn read_and_overlay(host: Rc<dyn Host>, schema: Schema, root: Node) -> Result<Node> {
    schema::overlay(declaration(&*host, &schema, &root).await?.into(), root).await
}

pub async fn check(engine: &Engine, mut document: Document, updates: &Updates<Vec<Fault>>) -> Result<()> {
    let Some(schema) = document.schema.take() else { return Ok(()) };
    let root = engine.node(&document.at(FieldPath::default())).await?;
    let declaration = declaration(&*engine.host, &schema, &root).await?;
    let pending = RefCell::new(Vec::new());
    let send = async |at_least: usize| {
        let is_due = pending.borrow().len() >= at_least;
        if is_due { updates.send(&pending.take()).await } else { Ok(()) }
    };
    let report = |fault| {
        pending.borrow_mut().push(fault);
        send(FAULTS_AN_UPDATE).boxed_local()
    };
    schema::check(&declaration, &root, &report).await?;
    send(1).await
}

pub async fn classes(engine: &Engine, document: &Document, location: &Location) -> Result<(Vec<String>, String)> {
    let root = engine.node(&document.as_stored().at(FieldPath::default())).await?;
    let classes = async { schema::classes_for(&source(&*engine.host, location).await?, &root) };
    classes.await.map_err(|error| error.within(location.name()))
}

async fn declaration(host: &dyn Host, Schema { location, class, .. }: &Schema, root: &Node) -> Result<Declaration> {
    let declared = async { schema::declare(&source(host, location).await?, class, root).await };
    declared.await.map_err(|error| error.within(location.name()))
}

async fn source(host: &dyn Host, location: &Location) -> Result<String> {
    let Input::File(member) = host.open(location).await? else {
        return Err(Error::Request("a declaration is a Python file, not a folder".to_owned()));
    };
    limits::check_header(member.source.size())?;
    Ok(String::from_utf8_lossy(&text::as_utf8(member.source.read_whole("a declaration").await?)?).into_owned())
}

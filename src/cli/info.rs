//! `ndpeek info`

use super::input::Field;
use super::{Outcome, terminal};
use crate::Result;
use crate::format::Readers;
use crate::model::{Content, DType, Node, Walk};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    field: Field,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub async fn run(self, readers: Readers) -> Result<Outcome> {
        let node = self.field.open(readers).await?;
        if self.json {
            terminal::print(&terminal::safe_json(&json(&node).await.map_err(|error| self.field.blame(error))?))?;
            return Ok(Outcome::Success);
        }
        let mut walk = Walk::new(self.field.path.clone(), node);
        while let Some(visit) = walk.next().await {
            let summary = visit.node.as_ref().map_or_else(ToString::to_string, |node| node.outline().summary());
            terminal::print(&terminal::safe(format!("{}  {summary}", visit.path)))?;
            walk.enter(&visit);
        }
        Ok(Outcome::Success)
    }
}

async fn json(node: &Node) -> Result<String> {
    use serde_json::json;
    let mut fields = vec![("kind", json!(node.kind().name()).to_string())];
    fields.extend(node.label.as_ref().map(|label| ("type", json!(label).to_string())));
    match &node.content {
        Content::Group(members) => {
            let keys: Vec<String> = (0..members.count()).map(|index| members.key(index)).collect();
            fields.push(("keys", json!(keys).to_string()));
        }
        Content::List(items) => fields.push(("len", items.count().await?.to_string())),
        Content::Table(items) => {
            let mut columns = indexmap::IndexSet::new();
            for row in 0..items.count().await? {
                if let Ok(Some(Node { content: Content::Group(cells), .. })) = items.get(row).await {
                    columns.extend((0..cells.count()).map(|index| cells.key(index)));
                }
            }
            fields.push(("len", items.count().await?.to_string()));
            fields.push(("columns", json!(Vec::from_iter(columns)).to_string()));
        }
        Content::Array(array) => {
            array.verify(&[]).await?;
            fields.push(("dtype", json!(array.dtype().to_string()).to_string()));
            fields.push(("shape", json!(array.shape()).to_string()));
            if let DType::Record(record) = array.dtype() {
                fields.push(("keys", json!(Vec::from_iter(record.fields.iter().map(|field| &field.name))).to_string()));
            }
        }
        Content::Value(value) => fields.push(("value", value.to_json())),
        Content::Opaque { bytes } => fields.push(("bytes", bytes.to_string())),
    }
    let fields: Vec<String> = fields.iter().map(|(name, value)| format!("\"{name}\": {value}")).collect();
    Ok(format!("{{{}}}", fields.join(", ")))
}

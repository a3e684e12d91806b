//! `ndpeek info`

mod json;
mod overview;
mod text;

use std::rc::Rc;

use super::input::FieldArgs;
use super::{Outcome, terminal};
use crate::analysis::overview::Measure;
use crate::analysis::{ArrayInfo, Statistics, Wanted};
use crate::client::{self, Pool};
use crate::engine::Place;
use crate::engine::jobs::{Describe, Description, ListCaveats, TextTree, WriteDataclass, WritePython};
use crate::model::Slice;
use crate::{Result, limits};

/// How much of a tree is shown without `--all`.
const DEPTH: usize = 4;
const MAX_FIELDS: u64 = 200;
const MAX_ITEMS: u64 = 3;

#[derive(clap::Args)]
pub struct InfoArgs {
    #[command(flatten)]
    field: FieldArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// How many levels of the tree to show [default: 4]
    #[arg(long, conflicts_with = "json")]
    depth: Option<usize>,
    /// Show every field and item, and read an array for its statistics whatever that costs
    #[arg(long)]
    all: bool,
    /// Read every array under the field, and show findings and a row of figures for each
    #[arg(long, conflicts_with_all = ["depth", "python"])]
    stats: bool,
    /// Order those rows by a figure, largest first
    #[arg(long, requires = "stats", value_parser = overview::measure_parser())]
    sort: Option<Measure>,
    /// Print the lines of Python that load the field
    #[arg(long, conflicts_with_all = ["json", "depth", "all"])]
    python: bool,
    /// Print dataclasses that describe the field, as a start for a declaration
    #[arg(long, conflicts_with_all = ["json", "depth", "all", "python"])]
    dataclass: bool,
    /// With --python, the part of an array to load
    #[arg(long, requires = "python", allow_hyphen_values = true)]
    slice: Option<Slice>,
}

impl InfoArgs {
    pub async fn run(self, pool: &Pool) -> Result<Outcome> {
        let lines = self.lines(pool).await.map_err(|error| self.field.blame(error))?;
        terminal::print(&lines.join("\n"))?;
        Ok(Outcome::Success)
    }

    async fn lines(&self, pool: &Pool) -> Result<Vec<String>> {
        let place = self.field.place();
        if self.python {
            return Ok(vec![pool.run(&WritePython(place)).await?.finish(&self.slice.clone().unwrap_or_default())]);
        }
        if self.dataclass {
            return Ok(vec![pool.run(&WriteDataclass(place)).await?.trim_end().to_owned()]);
        }
        let inventory = if self.stats { Some(overview::read(pool, &place, self.all).await?) } else { None };
        if let Some(inventory) = inventory.as_ref().filter(|_| !self.json) {
            let mut lines = overview::lines(inventory, self.sort, self.all);
            lines.extend(text::caveats(&pool.run(&ListCaveats(place.into())).await?));
            return Ok(lines.iter().map(terminal::safe).collect());
        }
        let description = pool.run(&Describe(place.clone())).await?;
        let statistics = self.statistics(pool, &place, &description).await?;
        if self.json {
            let mut fields = json::fields(pool, &place, &description, statistics.as_deref()).await?;
            fields.extend(inventory.iter().flat_map(|inventory| overview::json(inventory, self.sort)));
            return Ok(vec![terminal::safe_json(&super::json::object(fields))]);
        }
        let mut lines = text::tree(&pool.run(&self.text_tree(place)).await?);
        lines.extend(text::caveats(&description.caveats));
        lines.extend(text::details(&description, statistics.as_deref()));
        Ok(lines.iter().map(terminal::safe).collect())
    }

    async fn statistics(&self, pool: &Pool, place: &Place, node: &Description) -> Result<Option<Rc<Statistics>>> {
        let is_worth_reading =
            |array: &ArrayInfo| array.dtype.is_real() && (self.all || !array.is_costly(&array.whole()));
        if !node.array.as_ref().is_some_and(is_worth_reading) {
            return Ok(None);
        }
        let wanted = Wanted { statistics: true, ..Wanted::default() };
        Ok(client::scan(pool, &place.clone().into(), &wanted, &|_| ()).await?.statistics)
    }

    fn text_tree(&self, place: Place) -> TextTree {
        let (depth, max_fields, max_items) =
            if self.all { (limits::NESTING, u64::MAX, u64::MAX) } else { (DEPTH, MAX_FIELDS, MAX_ITEMS) };
        TextTree { place, depth: self.depth.unwrap_or(depth).min(limits::NESTING), max_fields, max_items }
    }
}

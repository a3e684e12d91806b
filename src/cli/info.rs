//! `ndpeek info`

mod json;
mod overview;
mod text;

use std::rc::Rc;

use super::input::FieldArgs;
use super::{Outcome, terminal};
use crate::analysis::expr::Expr;
use crate::analysis::overview::Measure;
use crate::analysis::{ArrayInfo, Statistics, Wanted};
use crate::client::{self, Pool};
use crate::engine::Place;
use crate::engine::jobs::{
    Describe, Description, ListCaveats, ListNames, ReadCells, TextTree, WriteDataclass, WritePython,
};
use crate::model::{Slice, Value, cell_count};
use crate::{Result, limits};

/// How much of a tree is shown without `--all`.
const DEPTH: usize = 4;
const MAX_FIELDS: u64 = 200;
const MAX_ITEMS: u64 = 3;
/// The value of an expression is printed if it has no more cells.
const MAX_LISTED_CELLS: u64 = 32;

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
    #[arg(long, conflicts_with_all = ["depth", "python", "expr"])]
    stats: bool,
    /// Order those rows by a figure, largest first
    #[arg(long, requires = "stats", value_parser = overview::measure_parser())]
    sort: Option<Measure>,
    /// Print the lines of Python that load the field
    #[arg(long, conflicts_with_all = ["json", "depth", "all"])]
    python: bool,
    /// Print dataclasses that describe the field, as a start for a declaration
    #[arg(long, conflicts_with_all = ["json", "depth", "all", "python", "expr"])]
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
        let value = self.field.describe_value(pool).await?;
        if self.python {
            let expr =
                value.map_or(Expr::X, |value| value.derivation.expr).index(self.slice.clone().unwrap_or_default());
            return Ok(vec![pool.run(&WritePython(place.through(expr))).await?]);
        }
        if let Some(value) = value {
            return self.value_lines(pool, &value).await;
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
            let mut fields = json::fields(
                &description,
                pool.run(&ListNames(place.clone())).await?,
                json::length(pool, &place, &description).await?,
                statistics.as_deref(),
            );
            fields.extend(inventory.iter().flat_map(|inventory| overview::json(inventory, self.sort)));
            return Ok(vec![terminal::safe_json(&super::json::object(fields))]);
        }
        let mut lines = text::tree(&pool.run(&self.text_tree(place)).await?);
        lines.extend(text::caveats(&description.caveats));
        lines.extend(text::details(&description, statistics.as_deref()));
        Ok(lines.iter().map(terminal::safe).collect())
    }

    async fn value_lines(&self, pool: &Pool, value: &Description) -> Result<Vec<String>> {
        let place = self.field.place();
        let subject = place.through(value.derivation.expr.clone());
        let statistics = self.statistics(pool, &place, value).await?;
        let mut value = value.clone();
        let count = cell_count(&value.outline.shape).unwrap_or(u64::MAX);
        let mut listed = Vec::new();
        if count <= MAX_LISTED_CELLS {
            let (dtype, cells) = pool.run(&ReadCells(subject)).await?;
            listed.extend((0..count as usize).map(|at| cells.value(&dtype, at)));
            value.value = listed.first().filter(|_| value.outline.shape.is_empty()).cloned();
        }
        if self.json {
            let fields = json::fields(&value, Default::default(), None, statistics.as_deref());
            return Ok(vec![terminal::safe_json(&super::json::object(fields))]);
        }
        let mut lines = vec![format!("{}  {}", value.derivation.expr, value.outline.summary())];
        lines.extend((!listed.is_empty()).then(|| listed.iter().map(Value::to_string).collect::<Vec<_>>().join("  ")));
        lines.extend(text::caveats(&value.caveats));
        lines.extend(text::details(&value, statistics.as_deref()));
        Ok(lines.iter().map(terminal::safe).collect())
    }

    async fn statistics(&self, pool: &Pool, place: &Place, node: &Description) -> Result<Option<Rc<Statistics>>> {
        let is_worth_reading =
            |array: &ArrayInfo| array.dtype.is_real() && (self.all || !array.is_costly(&array.whole()));
        if !node.array.as_ref().is_some_and(is_worth_reading) {
            return Ok(None);
        }
        let wanted = Wanted { statistics: true, ..Wanted::default() };
        Ok(client::scan(pool, &place.through(node.derivation.expr.clone()), &wanted, &|_| ()).await?.statistics)
    }

    fn text_tree(&self, place: Place) -> TextTree {
        let (depth, max_fields, max_items) =
            if self.all { (limits::NESTING, u64::MAX, u64::MAX) } else { (DEPTH, MAX_FIELDS, MAX_ITEMS) };
        TextTree { place, depth: self.depth.unwrap_or(depth).min(limits::NESTING), max_fields, max_items }
    }
}

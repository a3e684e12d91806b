//! Jobs that find out what an expression is, and that compute the values which it holds.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::Description;
use crate::analysis::ArrayInfo;
use crate::analysis::expr::{AxisSource, Cost, Expr, Held, parse};
use crate::engine::{Engine, Job, Place, Subject, Updates};
use crate::model::{Annotations, Cells, NamedAxis, Node, Slice};
use crate::source::PartialCrcs;
use crate::task::WorkShare;
use crate::{Error, Result};

/// As [`super::Describe`], for the value of an expression in the field.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct DescribeValue {
    pub place: Place,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Derivation {
    pub expr: Expr,
    /// One for each axis of the value. Empty if that is `x`.
    pub axes: Vec<Option<AxisSource>>,
    pub cost: Cost,
}

impl Job for DescribeValue {
    const NAME: &str = "describe value";
    type Output = Description;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Description> {
        let Self { place, text } = self;
        let parsed = parse(&text)?;
        // From the inside out, so that the first to fail is the one at fault.
        for (expr, bytes) in parsed.nodes {
            match engine.value(&place.through(expr)).await {
                Err(error) if error.is_about_one_item() => {
                    return Err(Error::InExpression { text, bytes, cause: error.to_string() });
                }
                value => _ = value?,
            }
        }
        let value = engine.value(&place.through(parsed.expr.clone())).await?;
        let mut annotations = Annotations::default();
        for source in &value.axes {
            annotations.axes.push(NamedAxis { name: axis_name(engine, &place, source).await, coordinates: None });
        }
        if annotations.axes.iter().all(|axis| axis.name.is_none()) {
            annotations.axes.clear();
        }
        if parsed.expr.keeps_units() {
            let own = engine.array(&place.clone().into()).await.map(|array| array.annotations).unwrap_or_default();
            annotations.units.clone_from(&own.units);
            annotations.fill = own.fill.clone().filter(|_| parsed.expr.only_rearranges());
        }
        let array = value.array.clone().annotated(|own| *own = annotations);
        Ok(Description {
            outline: Node::from(array.clone()).outline(),
            array: Some(ArrayInfo::from(&array)),
            caveats: super::nodes::caveats(engine, &place).await?,
            derivation: Derivation { expr: parsed.expr, cost: value.cost(), axes: value.axes },
            ..Description::default()
        })
    }
}

async fn axis_name(engine: &Engine, place: &Place, source: &Option<AxisSource>) -> Option<String> {
    let source = source.as_ref()?;
    let first = engine.first_match(&place.document.at(source.field.clone())).await.ok()?;
    Some(engine.array(&first.into()).await.ok()?.annotations.axis_name(source.axis?)?.to_owned())
}

/// One of the values that the expression of a subject holds.
#[derive(Clone, Serialize, Deserialize)]
pub struct HeldValue {
    pub subject: Subject,
    pub number: usize,
}

impl HeldValue {
    async fn find(&self, engine: &Engine) -> Result<std::rc::Rc<Held>> {
        engine.value(&self.subject).await?.held.get(self.number).cloned().ok_or(Error::Changed)
    }
}

/// The next of a subject's held values that is worth sharing out, from a number on, and among how many workers.
#[derive(Serialize, Deserialize)]
pub struct PlanHeld(pub HeldValue);

impl Job for PlanHeld {
    const NAME: &str = "plan held";
    type Output = Option<(HeldValue, u64)>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Self::Output> {
        let HeldValue { subject, number } = self.0;
        let subject = subject.within(Slice::default());
        let value = engine.value(&subject).await.map_err(|error| subject.place.blame(error))?;
        let Some((number, held)) = value.held.iter().enumerate().skip(number).find(|(_, held)| !held.is_computed())
        else {
            return Ok(None);
        };
        let source = held.source();
        // An operation takes about as long as to read a byte.
        let bytes = source.cost(&source.whole()).max(held.operations as u64);
        let is_shared = engine.is_worth_opening_again(&subject.place.document, bytes).await?;
        Ok(Some((HeldValue { subject, number }, if is_shared { held.max_shares() } else { 1 })))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ComputeShare(pub HeldValue, pub WorkShare);

impl Job for ComputeShare {
    const NAME: &str = "compute share";
    type Output = (Bytes, PartialCrcs);
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Self::Output> {
        self.0.find(engine).await?.partial(self.1).await.map_err(|error| self.0.subject.place.blame(error))
    }
}

/// From the results of [`ComputeShare`], or else all by itself. Gives the cells for [`KeepHeld`], if they are few.
#[derive(Serialize, Deserialize)]
pub struct FinishHeld(pub HeldValue, pub Vec<(Bytes, PartialCrcs)>);

impl Job for FinishHeld {
    const NAME: &str = "finish held";
    type Output = Option<Cells>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Option<Cells>> {
        let held = self.0.find(engine).await?;
        let cells = held.finish(self.1).await.map_err(|error| self.0.subject.place.blame(error))?;
        Ok(held.is_worth_copying().then(|| cells.clone()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct KeepHeld(pub HeldValue, pub Cells);

impl Job for KeepHeld {
    const NAME: &str = "keep held";
    type Output = ();
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<()> {
        self.0.find(engine).await.map(|held| held.keep(self.1))
    }
}

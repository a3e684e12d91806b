//! Holds data against a declaration, and reports every fault at the deepest path that has it.

mod collections;
mod scalars;
mod trampoline;
mod wording;

use std::collections::HashMap;
use std::rc::Rc;

use futures::future::LocalBoxFuture;

pub use self::scalars::value_of;
use self::trampoline::Trampoline;
pub use self::wording::{describe, expected, missing, unexpected};
use super::Fault;
use super::fields::{Class, Declaration, Type};
use super::tensors::{self, TensorConversions};
use crate::format::tensorflow::structure::TENSOR_SPEC;
use crate::model::{Content, FieldPath, Members, Node};
use crate::{Error, Result, limits, task};

const NODES_A_TURN: u64 = 512;
const LEVELS_ON_ONE_STACK: usize = 16;

/// Takes each fault as it is found, so that none has to be kept.
pub type FaultSink<'a> = &'a dyn Fn(Fault) -> LocalBoxFuture<'a, Result<()>>;

/// How tensors are given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TensorForm {
    AsData,
    AsSpec,
    /// In a default, which TensorFlow converts only when it is used.
    Unchecked,
}

pub async fn check<'a>(declaration: &'a Declaration, root: &Node, report: FaultSink<'a>) -> Result<()> {
    let declared = declaration.type_of_root(root);
    let tensor = if matches!(declared, Type::SpecsOf(_)) { TensorForm::AsSpec } else { TensorForm::AsData };
    let mut checker = Checker::new(declaration, tensor, Some(report));
    let mut outcome = checker.walk(root, &declared).await;
    if outcome.is_ok() && tensor == TensorForm::AsSpec && !checker.has_met_a_spec {
        outcome = checker.fault(expected(&format!("a spec of {}", declaration.spell(&declared)), "none")).await;
    }
    first_fault(outcome).map(drop)
}

pub async fn first_fault_in_default(
    declaration: &Declaration,
    default: &Node,
    declared: &Type,
) -> Result<Option<Fault>> {
    first_fault(Checker::new(declaration, TensorForm::Unchecked, None).walk(default, declared).await)
}

pub async fn fits(declaration: &Declaration, tensor: TensorForm, node: &Node, declared: &Type) -> Result<bool> {
    Ok(first_fault(Checker::new(declaration, tensor, None).walk(node, declared).await)?.is_none())
}

/// Why a walk ended early.
enum Stop {
    /// In a trial, which needs no more than one.
    Unfit(Fault),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Walked = std::result::Result<(), Stop>;

fn first_fault(outcome: Walked) -> Result<Option<Fault>> {
    match outcome {
        Ok(()) => Ok(None),
        Err(Stop::Unfit(fault)) => Ok(Some(fault)),
        Err(Stop::Failed(error)) => Err(error),
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum NodeIdentity {
    Shared((usize, usize)),
    At(FieldPath),
}

/// What became of a collection that was held against a type. While it is being walked, it counts as fitting.
#[derive(Clone)]
enum CheckOutcome {
    Fits,
    Unfit(Fault),
    Reported(FieldPath),
}

struct Checker<'a> {
    declaration: &'a Declaration,
    tensor: TensorForm,
    /// `None` during a trial, such as of one option of a union.
    report: Option<FaultSink<'a>>,
    keys: Vec<String>,
    /// By node and type. Without these, aliases and nested unions would take exponential time, or never end.
    verdicts: HashMap<(NodeIdentity, *const ()), CheckOutcome>,
    tensors: TensorConversions,
    trampoline: Trampoline<'a>,
    faults: u64,
    nodes: u64,
    has_met_a_spec: bool,
}

impl<'a> Checker<'a> {
    fn new(declaration: &'a Declaration, tensor: TensorForm, report: Option<FaultSink<'a>>) -> Self {
        let (keys, verdicts, tensors, trampoline) = Default::default();
        Self {
            declaration,
            tensor,
            report,
            keys,
            verdicts,
            tensors,
            trampoline,
            faults: 0,
            nodes: 0,
            has_met_a_spec: false,
        }
    }

    async fn walk(&mut self, node: &Node, declared: &Type) -> Walked {
        self.trampoline.clone().drive(self.node(node, declared)).await
    }

    /// Only a class can hold itself, so this is where a walk that has gone deep starts on a fresh stack.
    async fn enter_class(&mut self, node: &Node, members: &Rc<dyn Members>, class: &'a Class) -> Walked {
        if self.keys.len() < LEVELS_ON_ONE_STACK {
            return self.class(node, &**members, class).await;
        }
        let trampoline = self.trampoline.clone();
        let node = node.clone();
        let members = members.clone();
        let mut checker = std::mem::replace(self, Self::new(self.declaration, self.tensor, None));
        let outcome;
        (outcome, *self) =
            trampoline.hand_over(async move { (checker.class(&node, &*members, class).await, checker) }).await;
        outcome
    }

    fn path(&self) -> FieldPath {
        self.keys.iter().cloned().collect()
    }

    async fn fault(&mut self, message: String) -> Walked {
        self.report_fault(Fault::new(self.path(), message)).await
    }

    async fn report_fault(&mut self, fault: Fault) -> Walked {
        let Some(report) = self.report else { return Err(Stop::Unfit(fault)) };
        self.faults += 1;
        Ok(report(fault).await?)
    }

    async fn mismatch(&mut self, declared: &Type, found: &str) -> Walked {
        let as_spec = matches!(declared, Type::Composite(_))
            || (self.tensor == TensorForm::AsSpec && matches!(declared, Type::Tensor | Type::Class(_)));
        let wanted = format!("{}{}", if as_spec { "a spec of " } else { "" }, self.declaration.spell(declared));
        self.fault(expected(&wanted, found)).await
    }

    async fn child(&mut self, key: String, child: Result<Node>, declared: &Type) -> Walked {
        self.keys.push(key);
        limits::check_nesting(self.keys.len())?;
        self.nodes += 1;
        if self.nodes.is_multiple_of(NODES_A_TURN) {
            task::pace().await;
        }
        let outcome = match child {
            Ok(Node { content: Content::Value(value), .. }) if scalars::accepts(declared, &value) => Ok(()),
            Ok(child) => Box::pin(self.node(&child, declared)).await,
            Err(_) if matches!(declared, Type::Any | Type::SpecsOf(_)) => Ok(()),
            Err(error) => self.mismatch(declared, &format!("a field that cannot be read: {error}")).await,
        };
        self.keys.pop();
        outcome
    }

    async fn node(&mut self, node: &Node, declared: &Type) -> Walked {
        let is_choice = |options: &[Type]| options.iter().filter(|option| option.holds_a_class()).count() > 1;
        let identity = match (&node.content, &node.shared, declared) {
            (Content::Array(_) | Content::Value(_), ..) => None,
            (_, Some(shared), _) => Some(NodeIdentity::Shared(shared.id)),
            (_, _, Type::Union(options)) if self.report.is_none() && is_choice(options) => {
                Some(NodeIdentity::At(self.path()))
            }
            _ => None,
        };
        let address = match declared {
            Type::Class(class) => std::ptr::from_ref(self.declaration.class(*class)).cast(),
            other => std::ptr::from_ref(other).cast(),
        };
        let Some(key) = identity.map(|identity| (identity, address)) else {
            return self.content(node, declared).await;
        };
        match self.verdicts.get(&key).cloned() {
            Some(CheckOutcome::Fits) => return Ok(()),
            Some(CheckOutcome::Unfit(fault)) if self.report.is_none() => return Err(Stop::Unfit(fault)),
            Some(CheckOutcome::Reported(first)) => {
                return self.mismatch(declared, &format!("{first} again, with its faults")).await;
            }
            _ => self.verdicts.insert(key.clone(), CheckOutcome::Fits),
        };
        let faults_before = self.faults;
        let outcome = self.content(node, declared).await;
        match &outcome {
            Err(Stop::Unfit(fault)) => self.verdicts.insert(key, CheckOutcome::Unfit(fault.clone())),
            _ if self.faults > faults_before => self.verdicts.insert(key, CheckOutcome::Reported(self.path())),
            _ => None,
        };
        outcome
    }

    async fn content(&mut self, node: &Node, declared: &Type) -> Walked {
        let in_specs = self.tensor == TensorForm::AsSpec;
        let is_spec = |name: &str| in_specs && node.label.as_deref() == Some(name);
        let fits = match (declared, &node.content) {
            (Type::Any, _) | (Type::NdArray, Content::Array(_)) => true,
            (Type::Scalar(_) | Type::Literal(_) | Type::TensorDtype, _) => {
                value_of(node).await?.is_some_and(|value| scalars::accepts(declared, &value))
            }
            (Type::Tensor, _) if self.tensor == TensorForm::AsData => match self.tensors.obstacle(node).await? {
                Some(obstacle) => return self.mismatch(declared, &obstacle).await,
                None => true,
            },
            (Type::Tensor, _) => !in_specs || is_spec(TENSOR_SPEC),
            (Type::Composite(spec), _) => is_spec(spec),
            (Type::TensorShape, _) => tensors::is_shape(node).await?,
            (Type::Union(options), _) => return Box::pin(self.union(node, declared, options)).await,
            (Type::Sequence(_, brackets) | Type::Tuple(_, brackets), _) => {
                return Box::pin(self.items(node, declared, *brackets)).await;
            }
            (Type::Mapping(parts), Content::Group(members)) if !in_specs || node.label.is_none() => {
                return Box::pin(self.mapping(&**members, parts)).await;
            }
            (Type::Class(class) | Type::SpecsOf(class), _)
                if in_specs && self.declaration.class(*class).has_spec(node) =>
            {
                return Box::pin(self.spec(node, self.declaration.class(*class))).await;
            }
            (Type::SpecsOf(_), _) => return Box::pin(self.search(node, declared)).await,
            // TensorFlow does not convert a default's dict to a class.
            (Type::Class(class), Content::Group(members)) if self.tensor == TensorForm::AsData => {
                return Box::pin(self.enter_class(node, members, self.declaration.class(*class))).await;
            }
            _ => false,
        };
        if fits { Ok(()) } else { self.mismatch(declared, &describe(node)).await }
    }

    async fn union(&mut self, node: &Node, declared: &Type, options: &[Type]) -> Walked {
        let report = self.report.take();
        let mut faults = Vec::new();
        for option in options {
            match first_fault(self.node(node, option).await)? {
                Some(fault) => faults.push(fault),
                None => break,
            }
        }
        self.report = report;
        if faults.len() < options.len() {
            return Ok(());
        }
        let deepest = faults.into_iter().rev().max_by_key(|fault| fault.path.keys().len());
        match deepest.filter(|fault| fault.path.keys().len() > self.keys.len()) {
            Some(fault) if report.is_none() => Err(Stop::Unfit(fault)),
            Some(Fault { path, message, .. }) => {
                self.mismatch(declared, &format!("no option that fits; at {path}, {message}")).await
            }
            None => self.mismatch(declared, &describe(node)).await,
        }
    }
}

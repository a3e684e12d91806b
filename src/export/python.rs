//! The lines of Python that load one field, chained from the steps that each node on the way to it carries.

mod numpy;
mod origin;

pub use self::numpy::NumpyInputs;
pub use self::origin::Origin;
use crate::model::{DType, Kind, Node, PythonStep, Selector, Slice, Span};

/// Python's parser gives up at 200 levels of brackets, and people well before.
const MAX_EXPRESSION_LENGTH: usize = 72;
const UNPICKLES: &str = "# This unpickles the file, which can run code from it. Do so only with a file that you trust.";

#[derive(Clone)]
pub struct Script {
    setup: Vec<String>,
    statements: Vec<String>,
    expression: String,
    /// Of what the expression stands for.
    kind: Kind,
    shape: Vec<u64>,
    dtype: Option<DType>,
    unpickles: bool,
    steps_forward_only: bool,
    is_on_host: bool,
}

impl Script {
    pub fn new(origin: Origin, root: &Node) -> Self {
        let PythonStep { setup, before, after, .. } = origin.step(root);
        let mut script = Self {
            setup,
            statements: Vec::new(),
            expression: before + &after,
            kind: root.kind(),
            shape: root.outline().shape,
            dtype: root.outline().dtype,
            unpickles: false,
            steps_forward_only: false,
            is_on_host: matches!(origin, Origin::Web { .. }),
        };
        root.python.iter().for_each(|step| script.take(step));
        script
    }

    pub fn descend(&mut self, key: &str, child: &Node) {
        if child.python.is_empty() {
            let index = key.parse::<u64>().ok().filter(|_| matches!(self.kind, Kind::List | Kind::Table));
            self.take(&index.map_or_else(|| PythonStep::key(key), |index| subscript(&index)));
        }
        child.python.iter().for_each(|step| self.take(step));
        self.kind = child.kind();
        self.shape = child.outline().shape;
        self.dtype = child.outline().dtype;
    }

    /// The lines that load the `slice` of the field into `value`.
    pub fn finish(mut self, slice: &Slice) -> String {
        self.take_slice(slice);
        self.assign();
        lines(self.setup, self.statements, self.unpickles)
    }

    fn take_slice(&mut self, slice: &Slice) {
        let needed = slice.0.iter().rposition(|selector| *selector != Selector::ALL).map_or(0, |last| last + 1);
        // After an ellipsis, even a whole axis tells which axes the others are.
        let slice =
            if slice.0.contains(&Selector::Ellipsis) { slice.clone() } else { Slice(slice.0[..needed].to_vec()) };
        if slice.0.len() > 1 && self.kind != Kind::Array {
            self.take(&PythonStep::new(&["import numpy as np"], "np.asarray(", ")"));
        }
        match slice.resolve(&self.shape) {
            Ok(spans) if self.steps_forward_only && slice.0.iter().any(steps_back) => self.take_forwards(&spans),
            _ if slice.0.is_empty() => {}
            _ => self.take(&subscript(&slice)),
        }
    }

    /// Takes the same cells in rising order, and then turns round each axis that should fall.
    fn take_forwards(&mut self, spans: &[Span]) {
        self.take(&subscript(&Slice(spans.iter().map(|span| span.rising().into()).collect())));
        for (axis, span) in spans.iter().filter(|span| span.keeps_axis).enumerate().filter(|(_, span)| span.step < 0) {
            self.take(&subscript(&format!("{}range({}, -1, -1)", ":, ".repeat(axis), span.count - 1)));
        }
    }

    fn take(&mut self, step: &PythonStep) {
        self.unpickles |= step.unpickles;
        self.steps_forward_only |= step.steps_forward_only;
        if let Some(neighbours) = step.neighbours.as_ref().filter(|names| self.is_on_host && !names.is_empty()) {
            self.take(&origin::downloading(neighbours));
        }
        if self.expression.len() + step.before.len() + step.after.len() > MAX_EXPRESSION_LENGTH {
            self.assign();
        }
        for line in &step.setup {
            if !self.setup.contains(line) {
                self.setup.push(line.clone());
            }
        }
        self.expression = format!("{}{}{}", step.before, self.expression, step.after);
    }

    fn assign(&mut self) {
        if self.expression != "value" {
            self.statements.push(format!("value = {}", std::mem::replace(&mut self.expression, "value".to_owned())));
        }
    }
}

fn lines(setup: Vec<String>, mut statements: Vec<String>, unpickles: bool) -> String {
    if unpickles {
        statements.insert(0, UNPICKLES.to_owned());
    }
    let is_import = |line: &String| line.starts_with("import ") || line.starts_with("from ");
    let (imports, definitions): (Vec<_>, Vec<_>) = setup.into_iter().partition(is_import);
    let paragraphs = [imports, definitions, statements].into_iter().filter(|lines| !lines.is_empty());
    paragraphs.map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n")
}

fn subscript(index: &dyn std::fmt::Display) -> PythonStep {
    PythonStep::new(&[], "", &format!("[{index}]"))
}

fn steps_back(selector: &Selector) -> bool {
    matches!(selector, Selector::Range { step: Some(..0), .. })
}

//! An expression as NumPy, after the lines that load the fields in it.

use indexmap::{IndexMap, IndexSet};

use super::{Script, lines};
use crate::analysis::expr::{Expr, Function, Operator, Reduce, Reduction, Step};
use crate::model::{DType, FloatType, PythonStep, Slice};

const IMPORT: &str = "import numpy as np";
const AS_NUMPY: &str = r#"def as_numpy(array):
    """NumPy has no bfloat16 and no 8-bit floats, so those become float32."""
    if hasattr(array, "detach"):
        is_narrow = "bfloat" in str(array.dtype) or "float8" in str(array.dtype)
        array = (array.float() if is_narrow else array).detach().to_dense()
    return np.asarray(array)"#;
const SOFTMAX: &str = "def softmax(array, axis):
    powers = np.exp(array - array.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)";
const NORM: &str = "def norm(array, **how):
    return np.sqrt(np.sum(np.abs(array) ** 2, **how))";
const NAN_NORM: &str = "def nannorm(array, **how):
    return np.sqrt(np.nansum(np.abs(array) ** 2, **how))";
const COSINE: &str = "def cosine(rows, others):
    rows, others = (own / np.linalg.norm(own, axis=-1, keepdims=True) for own in (rows, others))
    return rows @ others.T";
const PCA: &str = "def pca(rows, count):
    centred = rows - rows.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False)[2][:count]
    signs = np.sign(axes[range(count), np.abs(axes).argmax(axis=1)])
    return centred @ axes.T * signs";

#[derive(Default)]
pub struct NumpyInputs {
    /// For `x` and each `field`, the script of each match.
    pub scripts: IndexMap<Expr, Vec<Script>>,
    /// Of each node.
    pub dtypes: IndexMap<Expr, DType>,
}

#[derive(Default)]
struct Program {
    setup: IndexSet<String>,
    statements: Vec<String>,
    unpickles: bool,
    /// The variable that holds each node which is loaded.
    names: IndexMap<Expr, String>,
}

impl NumpyInputs {
    /// They leave the result in `value`.
    pub fn lines(&self, expr: &Expr) -> String {
        let mut program = Program::default();
        let nodes = expr.nodes();
        for (number, (field, scripts)) in self.scripts.iter().enumerate() {
            let name = if *field == Expr::X { "x".to_owned() } else { format!("field{}", number + 1) };
            // Where only one slice of x is used, only that is loaded.
            let is_used_once = nodes.iter().filter(|node| **node == field).count() == 1;
            let slice = nodes.iter().find_map(|node| Some((*node, node.as_slice()?)));
            let (node, slice) =
                slice.filter(|_| *field == Expr::X && is_used_once).unwrap_or((field, Slice::default()));
            let is_stack = matches!(field, Expr::Field(pattern) if pattern.has_stars());
            program.load(&name, scripts, &slice, is_stack);
            program.names.insert(node.clone(), name);
        }
        program.setup.insert(IMPORT.to_owned());
        let value = self.spelled(expr, &mut program);
        program.statements.push(format!("value = {value}"));
        lines(program.setup.into_iter().collect(), program.statements, program.unpickles)
    }

    fn spelled(&self, expr: &Expr, program: &mut Program) -> String {
        if let Some(name) = program.names.get(expr) {
            return name.clone();
        }
        let operands: Vec<String> = expr.operands().iter().map(|operand| self.spelled(operand, program)).collect();
        // ndpeek sums in float64.
        let wide = |side: usize| match self.dtypes[&expr.operands()[side]] {
            DType::Float(FloatType::F64) | DType::Complex(FloatType::F64) => operands[side].clone(),
            DType::Complex(_) => format!("np.asarray({}, \"complex128\")", operands[side]),
            _ => format!("np.asarray({}, \"float64\")", operands[side]),
        };
        let has_floats = matches!(self.dtypes[expr], DType::Float(_) | DType::Complex(_));
        let mut defining = |definition: &str, operands: &[String]| {
            program.setup.insert(definition.to_owned());
            expr.spelled(operands)
        };
        match expr {
            Expr::Unary(Step::Map(Function::Negative | Function::Invert), _) => expr.spelled(&operands),
            Expr::Unary(Step::Reduce(Reduce { reduction: Reduction::Norm, skips_nan, .. }), _) => {
                defining(if *skips_nan { NAN_NORM } else { NORM }, &[wide(0)])
            }
            Expr::Unary(Step::Reduce(Reduce { reduction, .. }), _)
                if has_floats && !matches!(reduction, Reduction::Min | Reduction::Max) =>
            {
                format!("np.{}", expr.spelled(&[wide(0)]))
            }
            Expr::Unary(Step::Map(_) | Step::Reduce(_), _) | Expr::Binary(Operator::Maximum | Operator::Minimum, _) => {
                format!("np.{}", expr.spelled(&operands))
            }
            Expr::Unary(Step::Softmax(_), _) => defining(SOFTMAX, &[wide(0)]),
            Expr::Unary(Step::SingularValues, _) => format!("np.linalg.svd({}, compute_uv=False)", wide(0)),
            Expr::Unary(Step::Pca(_), _) => defining(PCA, &[wide(0)]),
            Expr::Binary(Operator::Cosine, _) => defining(COSINE, &[wide(0), wide(1)]),
            Expr::Binary(Operator::MatMul, _) if has_floats => expr.spelled(&[wide(0), wide(1)]),
            _ => expr.spelled(&operands),
        }
    }
}

impl Program {
    fn load(&mut self, name: &str, scripts: &[Script], slice: &Slice, is_stack: bool) {
        if is_stack {
            self.statements.push(format!("{name} = []"));
        }
        for mut script in scripts.iter().cloned() {
            script.take_slice(slice);
            script.take(&match script.steps_forward_only {
                true => PythonStep::new(&[IMPORT, AS_NUMPY], "as_numpy(", ")"),
                false => PythonStep::new(&[IMPORT], "np.asarray(", ")"),
            });
            if matches!(script.dtype, Some(DType::Float(float)) if float.size() < 4 && float != FloatType::F16) {
                script.take(&PythonStep::new(&[], "", ".astype(\"float32\")"));
            }
            self.setup.extend(script.setup);
            self.statements.extend(script.statements);
            self.unpickles |= script.unpickles;
            let loaded = script.expression;
            self.statements.push(if is_stack {
                format!("{name}.append({loaded})")
            } else {
                format!("{name} = {loaded}")
            });
        }
        if is_stack {
            self.statements.push(format!("{name} = np.stack({name})"));
        }
    }
}

//! A Python module as data. It is parsed, and names and constant arithmetic are followed, but nothing is ever run.

mod scope;
mod syntax;
mod term;

use ruff_python_ast::{Expr, Stmt, StmtClassDef};
use ruff_text_size::Ranged;

use self::scope::ModuleScope;
use self::syntax::SourceText;
pub use self::term::{CallTerm, DATACLASSES, NUMPY, PYTHON, TENSORFLOW, Term, XTRUCTURE};
use crate::Result;

pub struct Module {
    /// In the order of the file. [`Term::Class`] is a place here.
    pub classes: Vec<ClassBody>,
    scope: ModuleScope,
}

pub struct ClassBody {
    pub name: String,
    pub line: usize,
    pub bases: Vec<Term>,
    pub decorators: Vec<Term>,
    pub members: Vec<ClassMember>,
}

/// A name that a class's body annotates or binds.
pub struct ClassMember {
    pub name: String,
    pub line: usize,
    pub annotation: Option<Written>,
    /// A method is a [`Term::Function`], and a nested class a [`Term::NestedClass`].
    pub value: Option<Written>,
}

#[derive(Clone)]
pub struct Written {
    pub term: Term,
    /// On one line.
    pub text: String,
}

impl Module {
    pub fn parse(text: &str) -> Result<Self> {
        let source = SourceText::new(text);
        let statements = source.statements()?;
        let mut module = Self { classes: Vec::new(), scope: ModuleScope::default() };
        // Twice, since a postponed annotation may name what comes later in the file.
        for _ in 0..2 {
            module.classes.clear();
            module.read(&statements, &source);
        }
        Ok(module)
    }

    /// What a quoted annotation names, at the end of the module.
    pub fn evaluate(&self, text: &str) -> Term {
        syntax::expression(text).map_or(Term::Unknown, |expression| self.scope.evaluate(&expression))
    }

    fn read(&mut self, statements: &[Stmt], source: &SourceText) {
        for statement in statements {
            match statement {
                Stmt::Import(import) => self.scope.import(import),
                Stmt::ImportFrom(import) => self.scope.import_from(import),
                Stmt::Assign(assign) => assign.targets.iter().for_each(|name| self.scope.assign(name, &assign.value)),
                Stmt::AnnAssign(assign) => {
                    assign.value.iter().for_each(|value| self.scope.assign(&assign.target, value))
                }
                Stmt::TypeAlias(alias) => self.scope.assign(&alias.name, &alias.value),
                Stmt::AugAssign(assign) => self.scope.assign_term(&assign.target, Term::Unknown),
                Stmt::FunctionDef(function) => self.scope.bind(&function.name, Term::Function(None)),
                Stmt::ClassDef(class) => {
                    self.classes.push(self.class(class, source));
                    self.scope.bind(&class.name, Term::Class(self.classes.len() - 1));
                }
                // Imports are often guarded, and the first branch is then the one that is meant.
                Stmt::If(branches) => self.read(&branches.body, source),
                Stmt::Try(branches) => self.read(&branches.body, source),
                _ => {}
            }
        }
    }

    fn class(&self, class: &StmtClassDef, source: &SourceText) -> ClassBody {
        let written =
            |expression: &Expr| Written { term: self.scope.evaluate(expression), text: source.quote(expression) };
        let defined = |term| Some(Written { term, text: String::new() });
        let mut members = Vec::new();
        for statement in &class.body {
            let mut add = |name: &str, annotation, value| {
                members.push(ClassMember {
                    name: name.to_owned(),
                    line: source.line(statement.start()),
                    annotation,
                    value,
                });
            };
            match statement {
                Stmt::AnnAssign(field) => {
                    let Expr::Name(name) = &*field.target else { continue };
                    add(&name.id, Some(written(&field.annotation)), field.value.as_deref().map(written));
                }
                Stmt::Assign(assign) => {
                    let names = assign.targets.iter().flat_map(|target| match target {
                        Expr::Tuple(several) => &several.elts[..],
                        one => std::slice::from_ref(one),
                    });
                    let value = written(&assign.value);
                    names.filter_map(Expr::as_name_expr).for_each(|name| add(&name.id, None, Some(value.clone())));
                }
                Stmt::FunctionDef(method) => add(&method.name, None, defined(Term::Function(None))),
                Stmt::ClassDef(nested) => add(&nested.name, None, defined(Term::NestedClass)),
                _ => {}
            }
        }
        ClassBody {
            name: class.name.to_string(),
            line: source.line(class.name.start()),
            bases: class.bases().iter().map(|base| self.scope.evaluate(base)).collect(),
            decorators: class
                .decorator_list
                .iter()
                .map(|decorator| self.scope.evaluate(&decorator.expression))
                .collect(),
            members,
        }
    }
}

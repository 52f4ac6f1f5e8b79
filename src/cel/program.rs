//! A tree that is ready to run, and the words for its errors.

use cel::common::ast::IdedExpr;
use cel::common::value::{CowVal, Val};
use cel::context::VariableResolver;
use cel::{ExecutionError, Value};

use super::meter::{metered, pay_for};
use super::objects::Boxed;
use super::rewrite::rewrite;
use super::tree::size;
use super::{Dialect, library};

#[derive(Debug)]
pub struct Program {
    tree: IdedExpr,
    dialect: Dialect,
    /// What one pass over the tree costs.
    base_cost: u64,
}

pub enum Fault {
    OverBudget,
    Failed(ExecutionError),
}

/// With the steps that it took.
pub type Evaluated<T> = (Result<T, Fault>, u64);

/// The value of each variable.
pub struct Bindings<'a>(pub Vec<(&'a str, &'a (dyn Val + 'static))>);

impl VariableResolver for Bindings<'_> {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        let found = self.0.iter().find(|(name, _)| *name == variable);
        found.map(|&(_, value)| CowVal::Borrowed(value))
    }
}

impl Program {
    pub(super) fn new(mut tree: IdedExpr, dialect: Dialect) -> Self {
        let base_cost = size(&mut tree);
        rewrite(&mut tree, dialect);
        Self {
            tree,
            dialect,
            base_cost,
        }
    }

    pub fn run<T>(
        &self,
        bindings: &Bindings,
        limit: u64,
        read: impl FnOnce(&dyn Val) -> Result<T, ExecutionError>,
    ) -> Evaluated<T> {
        let mut context = library::context(self.dialect);
        context.set_variable_resolver(bindings);
        self.within(limit, || read(&*Value::resolve_val(&self.tree, &context)?))
    }

    /// For a result that outlives the variables, which are copied for that.
    pub fn run_to_keep(&self, bindings: &Bindings, limit: u64) -> Evaluated<Boxed<'static>> {
        self.within(limit, || {
            let mut context = library::context(self.dialect);
            for &(name, value) in &bindings.0 {
                pay_for(value)?;
                context.add_variable_as_val(name, value.clone_as_boxed());
            }
            Value::resolve_val(&self.tree, &context).map(CowVal::into_owned)
        })
    }

    fn within<T>(
        &self,
        limit: u64,
        evaluate: impl FnOnce() -> Result<T, ExecutionError>,
    ) -> Evaluated<T> {
        let (result, cost) = metered(limit, evaluate);
        let result = match cost > limit {
            true => Err(Fault::OverBudget),
            false => result.map_err(Fault::Failed),
        };
        (result, self.base_cost + cost)
    }
}

/// As cel-go words it.
pub fn cel_go_message(error: &ExecutionError) -> String {
    use ExecutionError::*;
    match error {
        NoSuchKey(key) => format!("no such key: {key:.200}"),
        FunctionError { function, message } if message.starts_with("string parse error") => {
            format!("type conversion error from 'string' to '{function}'")
        }
        FunctionError { message, .. } => format!("{message:.300}"),
        IndexOutOfBounds(Value::Int(index)) => format!("index out of bounds: {index}"),
        DivisionByZero(_) => "division by zero".to_owned(),
        RemainderByZero(_) => "modulus by zero".to_owned(),
        Overflow(..) => "integer overflow".to_owned(),
        NoSuchOverload(_)
        | UnexpectedType { .. }
        | UnsupportedBinaryOperator(..)
        | ValuesNotComparable(..) => "no such overload".to_owned(),
        other => format!("{:.300}", other.to_string()),
    }
}

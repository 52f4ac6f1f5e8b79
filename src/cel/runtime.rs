//! Evaluates expressions for one run: its budget, its converted objects and the faults it has seen.

use std::cell::{Cell, RefCell};
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::value::Val;
use rustc_hash::FxHashMap;

use super::invariants::Invariant;
use super::meter::pay_in_full;
use super::objects::pod_json;
use super::program::{Bindings, Fault, Program};
use super::{Expression, Reply, Variable};
use crate::api::Node;
use crate::base::{Diagnostic, SimTime, Span, Sym};
use crate::cluster::{Cluster, NodeInfo, PodInfo};

/// In steps: for one evaluation, and for all those of a run together.
const BUDGET: u64 = 200_000;
const RUN_BUDGET: u64 = 200_000_000;
/// What it costs to set up an evaluation, and to convert an object.
const CALL_COST: u64 = 10;
const OBJECT_COST: u64 = 100;

#[derive(Default)]
pub struct Runtime {
    /// Multiplies both budgets.
    budget_factor: Option<NonZeroU32>,
    spent: Cell<u64>,
    faults: RefCell<Vec<Diagnostic>>,
    pods: RefCell<FxHashMap<Sym, (Rc<PodInfo>, Variable)>>,

    nodes: RefCell<FxHashMap<CacheKey, ConvertedNode>>,
    /// `nodes` and `pods`, each as of a revision of the cluster.
    lists: RefCell<FxHashMap<CacheKey, (u64, Variable)>>,
    invariants: RefCell<FxHashMap<*const Invariant, KnownInvariant>>,
}

/// A name, and whether the nodes' pods are included.
type CacheKey = (Sym, bool);

struct ConvertedNode {
    node: Rc<Node>,
    pods: Vec<Rc<PodInfo>>,
    variable: Variable,
}

struct KnownInvariant {
    /// Keeps its address, which is the key, from being used again.
    _invariant: Arc<Invariant>,
    inputs: Vec<Variable>,
    /// `None` if it failed.
    value: Option<Variable>,
}

type Variables<'a> = Vec<(&'a str, Variable)>;

fn bindings<'a>(variables: &'a Variables) -> Bindings<'a> {
    Bindings(Vec::from_iter(
        variables.iter().map(|(name, value)| (*name, &*value.0)),
    ))
}

impl Runtime {
    pub(crate) fn with_budget_factor(budget_factor: Option<NonZeroU32>) -> Self {
        Self {
            budget_factor,
            ..Self::default()
        }
    }

    fn scaled(&self, budget: u64) -> u64 {
        budget * self.budget_factor.map_or(1, |it| u64::from(it.get()))
    }

    /// `own` gives the variables other than `now`, `nodes` and `pods`. `Err` is the fault's
    /// message.
    pub fn evaluate(
        &self,
        expression: &Expression,
        cluster: &Cluster,
        now: SimTime,
        own: impl Fn(&str) -> Variable,
    ) -> Result<Reply, String> {
        if let Some(limit) = self.limit_reached() {
            return Err(limit);
        }
        let variable = |name| match name {
            "now" => Variable::from_json(&now.seconds().into()),
            "nodes" | "pods" => self.whole_list(name, expression, cluster),
            _ => own(name),
        };
        let mut variables =
            Vec::from_iter(expression.variables.iter().map(|&it| (it, variable(it))));
        let program =
            (self.with_invariants(expression, &mut variables)).unwrap_or(&expression.program);
        let (budget, reply) = (self.scaled(BUDGET), |it: &dyn Val| {
            pay_in_full(it).map(|()| Reply::new(it))
        });
        let (result, cost) = program.run(&bindings(&variables), budget, reply);
        self.charge(CALL_COST + cost);
        match result {
            Ok(reply) => Ok(reply),
            Err(Fault::OverBudget) => Err(self.fault(
                expression.span,
                format!("the expression costs more than {budget} steps"),
                "loop over less, or raise the limits with the command's --cel-budget",
            )),
            Err(Fault::Failed(ExecutionError::NoSuchKey(key))) => {
                let span = expression
                    .keys
                    .iter()
                    .find(|(name, _)| *name == *key)
                    .map_or(expression.span, |&(_, span)| span);
                let hint = "test for it with `in` or has(), or give a default: \
                            labels[?\"key\"].orValue(\"\")";
                Err(self.fault(span, format!("no such key: {key:.200}"), hint))
            }
            Err(Fault::Failed(error)) => {
                Err(self.fault(expression.span, format!("{:.300}", error.to_string()), ""))
            }
        }
    }

    /// Adds the invariants' values to `variables`, and gives what is left to run. `None` if the
    /// whole expression has to run, which may never reach the part that fails.
    fn with_invariants<'a>(
        &self,
        expression: &'a Expression,
        variables: &mut Variables<'a>,
    ) -> Option<&'a Program> {
        let split = expression.split.as_ref()?;
        for invariant in &split.invariants {
            variables.push((&invariant.name, self.value_of(invariant, variables)?));
        }
        Some(&split.rest)
    }

    fn value_of(&self, invariant: &Arc<Invariant>, variables: &Variables) -> Option<Variable> {
        let inputs =
            (variables.iter()).filter(|it| invariant.variables.iter().any(|name| name == it.0));
        let (mut all, key) = (self.invariants.borrow_mut(), Arc::as_ptr(invariant));
        if let Some(known) = all.get(&key)
            && (inputs.clone().zip(&known.inputs)).all(|(new, old)| new.1.is_same_as(old))
        {
            return known.value.clone();
        }
        let inputs: Variables = inputs.cloned().collect();
        let (value, cost) =
            (invariant.program).run_to_keep(&bindings(&inputs), self.scaled(BUDGET));
        self.charge(CALL_COST + cost);
        let known = KnownInvariant {
            _invariant: invariant.clone(),
            inputs: inputs.into_iter().map(|(_, value)| value).collect(),
            value: value.ok().map(|value| Variable(value.into())),
        };
        all.entry(key).insert_entry(known).get().value.clone()
    }

    /// Notes a mistake that shows only when an expression runs, once for each place.
    pub fn fault(&self, span: Span, message: String, hint: &str) -> String {
        let mut faults = self.faults.borrow_mut();
        if faults.iter().all(|fault| fault.span != Some(span)) {
            let mut fault =
                Diagnostic::warning(format!("this expression failed: {message}")).at(span);
            fault
                .hints
                .extend(Some(hint.to_owned()).filter(|hint| !hint.is_empty()));
            faults.push(fault);
        }
        message
    }

    pub fn take_faults(&self) -> Vec<Diagnostic> {
        self.faults.take()
    }

    pub fn limit_reached(&self) -> Option<String> {
        let budget = self.scaled(RUN_BUDGET);
        (self.spent.get() > budget).then(|| {
            format!(
                "the scenario's expressions took more than {budget} steps in all; the command's \
                 --cel-budget raises the limit"
            )
        })
    }

    fn charge(&self, cost: u64) {
        self.spent.update(|spent| spent + cost);
    }

    pub fn pod(&self, info: &Rc<PodInfo>) -> Variable {
        let mut pods = self.pods.borrow_mut();
        if let Some((_, variable)) = pods
            .get(&info.name)
            .filter(|(known, _)| Rc::ptr_eq(known, info))
        {
            return variable.clone();
        }
        let variable = self.pod_with(info, []);
        pods.insert(info.name, (info.clone(), variable.clone()));
        variable
    }

    /// The pod with more fields.
    pub fn pod_with<const N: usize>(&self, info: &PodInfo, fields: [(&str, u64); N]) -> Variable {
        self.charge(OBJECT_COST);
        let mut pod = pod_json(info);
        fields
            .into_iter()
            .for_each(|(name, value)| pod[name] = value.into());
        Variable::from_object(&pod)
    }

    pub fn node(&self, info: &NodeInfo, expression: &Expression) -> Variable {
        let with_pods = expression.mentions("pods");
        let is_current = |known: &&ConvertedNode| {
            Rc::ptr_eq(&known.node, &info.node)
                && known
                    .pods
                    .iter()
                    .map(Rc::as_ptr)
                    .eq(info.pods.iter().map(Rc::as_ptr))
        };
        let mut nodes = self.nodes.borrow_mut();
        if let Some(known) = nodes.get(&(info.name(), with_pods)).filter(is_current) {
            return known.variable.clone();
        }
        self.charge(OBJECT_COST + info.pods.len() as u64);
        let pods = info.pods.iter().filter(|_| with_pods);
        let variable = Variable::node(info, pods.map(|pod| self.pod(pod)));
        nodes.insert(
            (info.name(), with_pods),
            ConvertedNode {
                node: info.node.clone(),
                pods: info.pods.clone(),
                variable: variable.clone(),
            },
        );
        variable
    }

    pub fn node_list<'a>(
        &self,
        nodes: impl Iterator<Item = &'a NodeInfo>,
        expression: &Expression,
    ) -> Variable {
        let nodes = nodes.inspect(|info| self.charge(1 + info.pods.len() as u64 / 16));
        Variable::list(nodes.map(|info| self.node(info, expression)))
    }

    fn whole_list(&self, name: &str, expression: &Expression, cluster: &Cluster) -> Variable {
        let key = (Sym::from(name), expression.mentions("pods"));
        if let Some((_, list)) = self
            .lists
            .borrow()
            .get(&key)
            .filter(|(revision, _)| *revision == cluster.revision())
        {
            return list.clone();
        }
        let list = match name {
            "nodes" => self.node_list(cluster.nodes(), expression),
            _ => Variable::list(
                cluster
                    .pods()
                    .inspect(|_| self.charge(1))
                    .map(|info| self.pod(info)),
            ),
        };
        self.lists
            .borrow_mut()
            .insert(key, (cluster.revision(), list.clone()));
        list
    }
}

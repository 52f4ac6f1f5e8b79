//! Evaluates expressions for one run: its budget, its converted objects and the faults it has seen.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cel::ExecutionError;
use cel::common::value::CowVal;
use cel::context::VariableResolver;
use rustc_hash::FxHashMap;

use super::meter::{BUDGET, metered};
use super::objects::{node_json, pod_json};
use super::{Expression, Reply, Variable, functions};
use crate::api::Node;
use crate::base::{Diagnostic, SimTime, Span, Sym};
use crate::cluster::{Cluster, NodeInfo, PodInfo};

/// For all the evaluations of a run together.
const RUN_BUDGET: u64 = 40_000_000;
/// What it costs to set up an evaluation, and to convert or copy an object.
const CALL_COST: u64 = 10;
const OBJECT_COST: u64 = 100;

#[derive(Default)]
pub struct Runtime {
    spent: Cell<u64>,
    faults: RefCell<Vec<Diagnostic>>,
    pods: RefCell<FxHashMap<Sym, (Rc<PodInfo>, Variable)>>,

    nodes: RefCell<FxHashMap<CacheKey, ConvertedNode>>,
    /// `nodes` and `pods`, each as of a revision of the cluster.
    lists: RefCell<FxHashMap<CacheKey, (u64, Variable)>>,
}

/// A name, and whether the nodes' pods are included.
type CacheKey = (Sym, bool);

struct ConvertedNode {
    node: Rc<Node>,
    pods: Vec<Rc<PodInfo>>,
    variable: Variable,
}

struct Bindings<'a>(Vec<(&'a str, &'a dyn cel::common::value::Val)>);

impl VariableResolver for Bindings<'_> {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        self.0
            .iter()
            .find(|(name, _)| *name == variable)
            .map(|&(_, value)| CowVal::Borrowed(value))
    }
}

impl Runtime {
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
        let variable = |&name: &&'static str| match name {
            "now" => Variable::from_json(&now.seconds().into()),
            "nodes" | "pods" => self.whole_list(name, expression, cluster),
            _ => own(name),
        };
        let values: Vec<Variable> = expression.variables.iter().map(variable).collect();
        let bindings = Bindings(
            expression
                .variables
                .iter()
                .copied()
                .zip(values.iter().map(|value| value.0.as_ref() as _))
                .collect(),
        );
        let mut context = functions::context();
        context.set_variable_resolver(&bindings);
        let (result, cost) = metered(|| {
            cel::Value::resolve_val(&expression.program, &context)
                .map(|value| Reply::new(value.as_ref()))
        });
        self.charge(CALL_COST + expression.base_cost + cost);
        match result {
            _ if cost > BUDGET => Err(self.fault(
                expression.span,
                format!("the expression costs more than {BUDGET} steps"),
                "loop over less, or compute it once in preFilter or preScore",
            )),
            Ok(reply) => Ok(reply),
            Err(ExecutionError::NoSuchKey(key)) => {
                let span = expression
                    .keys
                    .iter()
                    .find(|(name, _)| *name == *key)
                    .map_or(expression.span, |&(_, span)| span);
                let hint = "test for it with `in` or has(), or give a default: \
                            labels[?\"key\"].orValue(\"\")";
                Err(self.fault(span, format!("no such key: {key:.200}"), hint))
            }
            Err(error) => {
                Err(self.fault(expression.span, format!("{:.300}", error.to_string()), ""))
            }
        }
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
        (self.spent.get() > RUN_BUDGET)
            .then(|| format!("the scenario's expressions took more than {RUN_BUDGET} steps in all"))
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
        self.charge(node_cost(info, with_pods));
        let variable = Variable::from_object(&node_json(info, with_pods));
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
        Variable::list(
            nodes
                .inspect(|info| self.charge(node_cost(info, expression.mentions("pods"))))
                .map(|info| self.node(info, expression)),
        )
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
                    .inspect(|_| self.charge(OBJECT_COST))
                    .map(|info| self.pod(info)),
            ),
        };
        self.lists
            .borrow_mut()
            .insert(key, (cluster.revision(), list.clone()));
        list
    }
}

fn node_cost(info: &NodeInfo, with_pods: bool) -> u64 {
    OBJECT_COST * (1 + if with_pods { info.pods.len() as u64 } else { 0 })
}

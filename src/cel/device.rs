//! The selectors of DeviceClasses and ResourceClaims, and the `device` that they are asked about.
//!
//! Upstream: `cel/compile.go` in k8s.io/dynamic-resource-allocation.

use cel::common::ast::{Expr, IdedExpr, LiteralValue, operators};
use cel::common::types::{CelBool, CelInt, CelString};
use cel::common::value::Val;

use super::Dialect;
pub(crate) use super::check::CompileError;
use super::check::{Scope, locate, parse_and_check};
use super::library::quantity::CelQuantity;
use super::library::semver::CelSemver;
use super::objects::{Boxed, text};
use super::program::{Bindings, Fault, Program, cel_go_message};
use super::record::{Field, Record};
use super::reply::Reply;
use super::rewrite::is_ordering;
use super::tree::{path, string_literal, walk};
use crate::api::Quantity;
use crate::base::{Order, Sym};

const MAX_LENGTH: usize = 10 * 1024;
/// Upstream's limit, though its steps are not quite ours.
const MAX_COST: u64 = 1_000_000;
const FIELDS: [&str; 4] = [
    "driver",
    "attributes",
    "capacity",
    "allowMultipleAllocations",
];

/// Equal as `matchAttribute` has it: in type and value, with versions as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DeviceAttribute {
    Int(i64),
    Bool(bool),
    String(Sym),
    Version(Sym),
}

/// One device as selectors see it. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct DeviceVariable {
    device: Record,
    /// Why every selector fails on it.
    flaw: Option<String>,
}

impl DeviceVariable {
    /// A name is `domain/name`, or else it is in the driver's domain.
    pub fn new<'a>(
        driver: &'a str,
        attributes: impl IntoIterator<Item = (&'a str, DeviceAttribute)>,
        capacity: impl IntoIterator<Item = (&'a str, Quantity)>,
        allow_multiple_allocations: bool,
    ) -> Self {
        let mut flaw = None;
        let attributes = attributes.into_iter().filter_map(|(name, attribute)| {
            let value = attribute_value(attribute)
                .map_err(|why| flaw = Some(format!("attribute {name}: {why}")));
            Some((name, value.ok()?))
        });
        let capacity = (capacity.into_iter())
            .map(|(name, amount)| (name, Box::new(CelQuantity(amount)) as Boxed));
        let values = [
            text(driver),
            by_domain(driver, attributes.collect()),
            by_domain(driver, capacity.collect()),
            Box::new(CelBool::from(allow_multiple_allocations)),
        ];
        let fields = FIELDS.into_iter().zip(values);
        Self {
            device: fields.map(|(key, value)| Field::new(key, value)).collect(),
            flaw,
        }
    }

    fn value_at(&self, keys: &[String]) -> Option<&dyn Val> {
        (keys.iter()).try_fold(&self.device as &dyn Val, |value, key| {
            value.downcast_ref::<Record>()?.field(key)
        })
    }
}

fn attribute_value(attribute: DeviceAttribute) -> Result<Boxed<'static>, String> {
    Ok(match attribute {
        DeviceAttribute::Int(value) => Box::new(CelInt::from(value)),
        DeviceAttribute::Bool(value) => Box::new(CelBool::from(value)),
        DeviceAttribute::String(value) => text(value.as_str()),
        DeviceAttribute::Version(value) => Box::new(
            CelSemver::parse(value.as_str())
                .map_err(|why| format!("parse semantic version: {why}"))?,
        ),
    })
}

fn by_domain<'a>(driver: &'a str, values: Vec<(&'a str, Boxed<'static>)>) -> Boxed<'static> {
    let qualified = |(name, value): (&'a str, _)| {
        let (domain, name) = name.split_once('/').unwrap_or((driver, name));
        (domain, Field::new(name, value))
    };
    let mut fields: Vec<_> = values.into_iter().map(qualified).collect();
    fields.order_by_key(|&(domain, _)| domain);
    let mut domains = Vec::new();
    while let Some(&(domain, _)) = fields.last() {
        let start = fields.partition_point(|&(other, _)| other < domain);
        let record: Record = fields.drain(start..).map(|(_, field)| field).collect();
        domains.push(Field::new(domain, Box::new(record)));
    }
    Box::new(Record::from_iter(domains).with_every_key())
}

/// Something that a selector mentions, and what one device has there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DeviceRead {
    /// `driver`, or an attribute or capacity: without its domain, if that is the device's driver.
    pub name: String,
    /// A string is in quotes. `None` if the device lacks it.
    pub value: Option<String>,
}

#[derive(Debug)]
pub(crate) struct DeviceSelector {
    program: Program,
    /// The keys under `device` of each value that it mentions, as written.
    mentioned: Vec<Vec<String>>,
}

impl DeviceSelector {
    /// Unless the error `is_unsupported`, the API server refuses the selector too.
    pub fn compile(text: &str) -> Result<Self, CompileError> {
        if text.len() > MAX_LENGTH {
            let message = format!("may not be more than {MAX_LENGTH} bytes");
            return Err(CompileError::new(message, 0..text.len()));
        }
        let scope = Scope {
            dialect: Dialect::DeviceSelector,
            variables: &["device"],
            fields_of: |_, keys| keys.is_empty().then(|| FIELDS.map(str::to_owned).into()),
        };
        let mut tree = parse_and_check(text, &scope)?;
        check_types(&mut tree, text)?;
        Ok(Self {
            mentioned: mentioned(&mut tree),
            program: Program::new(tree, Dialect::DeviceSelector),
        })
    }

    /// The error is what follows "CEL runtime error: " in upstream's message.
    pub fn matches(&self, device: &DeviceVariable) -> Result<bool, String> {
        if let Some(flaw) = &device.flaw {
            return Err(flaw.clone());
        }
        let bindings = Bindings(vec![("device", &device.device)]);
        match self
            .program
            .run(&bindings, MAX_COST, |it| Ok(verdict(it)))
            .0
        {
            Ok(verdict) => verdict,
            Err(Fault::Failed(error)) => Err(cel_go_message(&error)),
            Err(Fault::OverBudget) => {
                Err("operation cancelled: actual cost limit exceeded".to_owned())
            }
        }
    }

    pub fn reads(&self, device: &DeviceVariable) -> Vec<DeviceRead> {
        let driver = (device.device.field("driver")).and_then(|it| it.downcast_ref::<CelString>());
        let read = |keys: &Vec<String>| DeviceRead {
            name: match keys.as_slice() {
                [_, domain, name] if driver.is_some_and(|it| it.inner() == domain) => name.clone(),
                [_, domain, name] => format!("{domain}/{name}"),
                _ => keys.concat(),
            },
            value: device.value_at(keys).map(|value| {
                let quoted = value.downcast_ref::<CelString>();
                quoted.map_or_else(
                    || Reply::new(value).to_string(),
                    |it| format!("{:?}", &**it),
                )
            }),
        };
        self.mentioned.iter().map(read).collect()
    }
}

fn verdict(value: &dyn Val) -> Result<bool, String> {
    let verdict = value.downcast_ref::<CelBool>().map(|it| *it.inner());
    verdict.ok_or_else(|| {
        let kind = value.get_type().name();
        let why = match kind {
            "string" => "unsupported native conversion from string to 'bool'".to_owned(),
            _ => format!("unsupported type conversion from '{kind}' to bool"),
        };
        format!("CEL result of type {kind} could not be converted to bool: {why}")
    })
}

fn mentioned(tree: &mut IdedExpr) -> Vec<Vec<String>> {
    let mut all = Vec::new();
    walk(tree, &mut |node, _| {
        let keys = match &node.expr {
            Expr::Call(call) if call.func_name == operators::IN => (path(&call.args[1]))
                .zip(string_literal(&call.args[0]))
                .map(|(keys, last)| [keys, vec![last]].concat()),
            _ => path(node),
        };
        if let Some(["device", keys @ ..]) = keys.as_deref()
            && let ["driver" | "allowMultipleAllocations"] | [_, _, _] = keys
            && all.iter().all(|known| known != keys)
        {
            all.push(Vec::from_iter(keys.iter().map(|&key| key.to_owned())));
        }
        true
    });
    all
}

/// The type of an expression, where its form shows it.
fn evident_type(expr: &IdedExpr) -> Option<&'static str> {
    match &expr.expr {
        Expr::Literal(LiteralValue::String(_)) => Some("string"),
        Expr::Literal(LiteralValue::Int(_)) => Some("int"),
        Expr::Call(call) if call.func_name == "quantity" => Some(CelQuantity::TYPE_NAME),
        Expr::Call(call) if call.func_name == "semver" => Some(CelSemver::TYPE_NAME),
        Expr::Call(call) if call.func_name == "compareTo" => Some("int"),
        Expr::Call(call) if call.func_name != operators::INDEX => None,
        Expr::Select(select) if select.test => None,
        _ => match path(expr)?.as_slice() {
            ["device", "driver"] => Some("string"),
            ["device", "capacity", _, _] => Some(CelQuantity::TYPE_NAME),
            _ => None,
        },
    }
}

/// The usual mistakes among those that the API server's type checker finds. Others fail when run.
fn check_types(tree: &mut IdedExpr, text: &str) -> Result<(), CompileError> {
    if let Some(kind) = evident_type(tree) {
        let message = format!("must evaluate to bool or the unknown type, not {kind}");
        return Err(CompileError::new(message, 0..text.len()));
    }
    let mut result = Ok(());
    walk(tree, &mut |node, _| {
        if let Expr::Call(call) = &node.expr
            && let [left, right] = call.args.as_slice()
        {
            let (name, types) = (&call.func_name, [left, right].map(evident_type));
            let is_opaque = types.iter().flatten().any(|it| it.contains('.'));
            let is_mixed = matches!(types, [Some(left), Some(right)] if left != right);
            let is_equality = [operators::EQUALS, operators::NOT_EQUALS].contains(&name.as_str());
            if is_ordering(call) && is_opaque || is_equality && is_mixed {
                let [left, right] = types.map(|it| it.unwrap_or("dyn"));
                let message = format!(
                    "found no matching overload for '{name}' applied to '({left}, {right})'"
                );
                let mut error = CompileError::new(message, locate(name.trim_matches('_'), text));
                let hint = "compare quantities and versions with their methods, as in \
                            x.compareTo(quantity(\"40Gi\")) >= 0";
                error.hint = is_opaque.then(|| hint.to_owned());
                result = Err(error);
            }
        }
        result.is_ok()
    });
    result
}

#[cfg(test)]
mod tests;

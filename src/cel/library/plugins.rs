//! What plugins have beyond Kubernetes' CEL: statuses, and arithmetic on quantities, which are
//! doubles here.

use super::operators::{apply, equal};
use super::*;
use crate::api::Quantity;
use crate::cel::objects::{self, map, text};
use crate::cel::reply::STATUS_KEY;

/// A status is a map with a key that no one can select, holding its name and arguments.
macro_rules! status {
    ($name:literal, $arity:expr) => {
        global($name, $arity, |args| {
            let args = objects::list(args.into_iter().map(CowVal::into_owned));
            Ok(map([(STATUS_KEY, text($name)), ("args", args)]).into())
        })
    };
}

pub(super) const STATUSES: &[Overload] = &[
    status!("success", 0..=0),
    status!("skip", 0..=0),
    status!("unschedulable", 1..=1),
    status!("unresolvable", 1..=1),
    status!("error", 1..=1),
    status!("only", 1..=1),
    status!("wait", 1..=2),
    status!("allow", 1..=1),
    status!("nominate", 1..=2),
];

pub(super) const FUNCTIONS: &[Overload] = &[
    global("quantity", 1..=1, quantity),
    global("sum", 1..=1, |args| double(total(&numbers(&args, "sum")?))),
    method("sum", 0..=0, |args| {
        let items = list_at(&args, 0)?;
        match items.iter().any(|it| it.get_type().kind() == Kind::Double) {
            true => double(total(&numbers(&args, "sum")?)),
            false => lists::sum(args),
        }
    })
    .of::<CelList>(),
    global("min", 1..=2, |args| extreme(&args, "min", f64::lt)),
    global("max", 1..=2, |args| extreme(&args, "max", f64::gt)),
    global("==", 2..=2, |args| boolean(equal(&*args[0], &*args[1])?)),
    global("+", 2..=2, |args| arithmetic(&args, '+', exact_sum)),
    global("-", 2..=2, |args| {
        arithmetic(&args, '-', |a, b| exact_sum(a, -b))
    }),
    // A product or quotient is exact only where it is compared. In a score it rounds as doubles
    // do, as it would in Go, and as it did when older links were made.
    global("*", 2..=2, |args| arithmetic(&args, '*', |a, b| a * b)),
    global("/", 2..=2, |args| arithmetic(&args, '/', |a, b| a / b)),
    global("*=", 2..=2, |args| arithmetic(&args, '*', exact_product)),
    global("/=", 2..=2, |args| arithmetic(&args, '/', exact_quotient)),
];

/// Up to here a double holds every whole number, and the sum of any two.
const EXACT_RANGE: f64 = (1u64 << 52) as f64;

/// Both numbers in thousandths, if they are whole there, as all quantities are.
fn thousandths(a: f64, b: f64) -> Option<(f64, f64)> {
    let scaled = |x: f64| {
        Some((x * 1000.0).round()).filter(|milli| milli / 1000.0 == x && milli.abs() < EXACT_RANGE)
    };
    scaled(a).zip(scaled(b))
}

fn exact_sum(a: f64, b: f64) -> f64 {
    thousandths(a, b).map_or(a + b, |(a, b)| (a + b) / 1000.0)
}

fn exact_product(a: f64, b: f64) -> f64 {
    let millionths = thousandths(a, b).map(|(a, b)| a * b);
    (millionths.filter(|it| it.abs() < EXACT_RANGE)).map_or(a * b, |it| it / 1e6)
}

fn exact_quotient(a: f64, b: f64) -> f64 {
    thousandths(a, b).map_or(a / b, |(a, b)| a / b)
}

/// As CEL's own operators, except that an int may meet a double.
fn arithmetic<'b, 'v>(
    args: &Args<'b, 'v>,
    operator: char,
    on_doubles: fn(f64, f64) -> f64,
) -> Outcome<'b, 'v> {
    let has_double = args.iter().any(|it| it.get_type().kind() == Kind::Double);
    match number(&*args[0]).zip(number(&*args[1])) {
        Some((a, b)) if has_double => double(on_doubles(a, b)),
        _ => apply(operator, args),
    }
}

fn quantity<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let parsed = (text_at(&args, 0).ok()).map(|text| text.parse().map(Quantity::to_f64));
    let amount = (parsed.or(number(&*args[0]).map(Ok)))
        .unwrap_or_else(|| Err("it takes text such as \"2Gi\"".to_owned()));
    double(amount.map_err(|why| ExecutionError::function_error("quantity", why))?)
}

/// The numbers in the one list that was passed, or the arguments themselves.
fn numbers<'a, 'v>(args: &'a Args<'_, 'v>, name: &str) -> Fallible<Vec<(f64, &'a (dyn Val + 'v))>> {
    let items: Vec<&(dyn Val + 'v)> = match args[0].downcast_ref::<CelList>() {
        Some(list) if args.len() == 1 => list.inner().iter().map(Box::as_ref).collect(),
        _ => args.iter().map(|arg| arg.as_ref()).collect(),
    };
    (items.into_iter().map(|item| Some((number(item)?, item))))
        .collect::<Option<_>>()
        .ok_or_else(|| ExecutionError::function_error(name, "it takes numbers"))
}

fn total(numbers: &[(f64, &dyn Val)]) -> f64 {
    numbers.iter().map(|it| it.0).fold(0.0, exact_sum)
}

fn extreme<'b, 'v>(
    args: &Args<'b, 'v>,
    name: &str,
    beats: fn(&f64, &f64) -> bool,
) -> Outcome<'b, 'v> {
    let best = (numbers(args, name)?.into_iter())
        .reduce(|best, next| if beats(&next.0, &best.0) { next } else { best });
    best.map(|(_, value)| CowVal::Owned(value.clone_as_boxed()))
        .ok_or_else(|| ExecutionError::function_error(name, "the list is empty"))
}

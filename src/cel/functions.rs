//! The functions that expressions can call, beyond CEL's standard ones.

use std::sync::{Arc, LazyLock};

use cel::common::functions::Function;
use cel::common::types::{CelDouble, CelInt, CelList, CelMap, CelString, DYN_TYPE};
use cel::common::value::{CowVal, Val};
use cel::{Context, Env, ExecutionError};

use super::meter::{PAY, PAY_LOOP, pay_for, spend};
use super::objects::{list, map, text};
use super::reply::STATUS_KEY;
use crate::api::Quantity;

type Args<'b, 'v> = Vec<CowVal<'b, 'v>>;
type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

const STANDARD: [&str; 18] = [
    "size",
    "contains",
    "startsWith",
    "endsWith",
    "int",
    "uint",
    "double",
    "string",
    "bool",
    "bytes",
    "dyn",
    "type",
    "hasValue",
    "value",
    "or",
    "orValue",
    "of",
    "none",
];

/// A status is a map with a key that no one can select, holding its name and arguments.
macro_rules! status {
    ($name:literal, $arities:expr) => {
        ($name, $arities, |args| {
            Ok(CowVal::Owned(map([
                (STATUS_KEY, text($name)),
                ("args", list(args.into_iter().map(CowVal::into_owned))),
            ])))
        })
    };
}

const OWN: [(&str, &[usize], Function); 18] = [
    status!("success", &[0]),
    status!("skip", &[0]),
    status!("unschedulable", &[1]),
    status!("unresolvable", &[1]),
    status!("error", &[1]),
    status!("only", &[1]),
    status!("wait", &[1, 2]),
    status!("allow", &[1]),
    status!("nominate", &[1, 2]),
    ("quantity", &[1], quantity),
    ("sum", &[1], sum),
    ("min", &[1, 2], |args| {
        extreme(args, "min", |next, best| next < best)
    }),
    ("max", &[1, 2], |args| {
        extreme(args, "max", |next, best| next > best)
    }),
    ("+", &[2], |args| {
        arithmetic(
            &args,
            "+",
            |a, b| a + b,
            |a, b| Some(a.as_adder()?.add(b).map(CowVal::into_owned)),
        )
    }),
    ("-", &[2], |args| {
        arithmetic(
            &args,
            "-",
            |a, b| a - b,
            |a, b| Some(a.as_subtractor()?.sub(b).map(CowVal::into_owned)),
        )
    }),
    ("*", &[2], |args| {
        arithmetic(
            &args,
            "*",
            |a, b| a * b,
            |a, b| Some(a.as_multiplier()?.mul(b).map(CowVal::into_owned)),
        )
    }),
    ("/", &[2], |args| {
        arithmetic(
            &args,
            "/",
            |a, b| a / b,
            |a, b| Some(a.as_divider()?.div(b).map(CowVal::into_owned)),
        )
    }),
    (PAY_LOOP, &[2], pay_loop),
];

pub static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    let pay: Function = |mut args| pay_for(args[0].as_ref()).map(|()| args.swap_remove(0));
    for (name, arities, function) in OWN.into_iter().chain([(PAY, &[1][..], pay)]) {
        for &arity in arities {
            let added = env.add_overload(
                name,
                &format!("{name}/{arity}"),
                (0..arity).map(|_| DYN_TYPE).collect(),
                function,
            );
            debug_assert!(added.is_ok(), "{name} is declared twice");
        }
    }
    Arc::new(env)
});

pub fn context<'v>() -> Context<'static, 'v> {
    Context::with_env(ENV.clone())
}

pub fn names() -> impl Iterator<Item = &'static str> {
    STANDARD
        .into_iter()
        .chain(OWN.into_iter().map(|(name, ..)| name))
        .filter(|name| name.starts_with(char::is_alphabetic))
}

pub fn number(value: &dyn Val) -> Option<f64> {
    value
        .downcast_ref::<CelDouble>()
        .map(|double| *double.inner())
        .or(value
            .downcast_ref::<CelInt>()
            .map(|int| *int.inner() as f64))
}

fn pay_loop<'b, 'v>(mut args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let range = args[0].as_ref();
    let length = range
        .downcast_ref::<CelList>()
        .map(|list| list.inner().len())
        .or(range.downcast_ref::<CelMap>().map(|map| map.inner().len()));
    spend(length.unwrap_or(0) as u64 * number(args[1].as_ref()).unwrap_or(1.0) as u64)
        .map(|()| args.swap_remove(0))
}

type Standard = for<'v> fn(
    &(dyn Val + 'v),
    &(dyn Val + 'v),
) -> Option<Result<Box<dyn Val + 'v>, ExecutionError>>;

/// As CEL's own operators, except that an int may meet a double, since quantities are doubles.
fn arithmetic<'b, 'v>(
    args: &Args<'b, 'v>,
    name: &str,
    mixed: fn(f64, f64) -> f64,
    standard: Standard,
) -> Outcome<'b, 'v> {
    let (a, b) = (args[0].as_ref(), args[1].as_ref());
    let result = match number(a).zip(number(b)) {
        Some((x, y)) if a.get_type() != b.get_type() => Box::new(CelDouble::from(mixed(x, y))),
        _ => standard(a, b).unwrap_or_else(|| {
            Err(ExecutionError::no_such_overload(
                name,
                [a, b]
                    .map(|value| value.get_type().name().to_owned())
                    .into(),
            ))
        })?,
    };
    pay_for(result.as_ref()).map(|()| CowVal::Owned(result))
}

fn quantity<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let parsed = args[0]
        .downcast_ref::<CelString>()
        .map(|text| text.inner().parse().map(Quantity::to_f64));
    let amount = parsed
        .or(number(args[0].as_ref()).map(Ok))
        .unwrap_or_else(|| Err("it takes text such as \"2Gi\"".to_owned()));
    amount
        .map(|amount| CowVal::owned(CelDouble::from(amount)))
        .map_err(|why| ExecutionError::function_error("quantity", why))
}

/// The numbers in the one list that was passed, or the arguments themselves.
fn numbers<'a, 'v>(
    args: &'a Args<'_, 'v>,
    name: &str,
) -> Result<Vec<(f64, &'a (dyn Val + 'v))>, ExecutionError> {
    let items: Vec<&(dyn Val + 'v)> = match args[0].downcast_ref::<CelList>() {
        Some(list) if args.len() == 1 => list.inner().iter().map(Box::as_ref).collect(),
        _ => args.iter().map(|arg| arg.as_ref()).collect(),
    };
    items
        .into_iter()
        .map(|item| Some((number(item)?, item)))
        .collect::<Option<_>>()
        .ok_or_else(|| ExecutionError::function_error(name, "it takes numbers"))
}

fn sum<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(CelDouble::from(
        numbers(&args, "sum")?
            .iter()
            .fold(0.0, |total, (amount, _)| total + amount),
    )))
}

fn extreme<'b, 'v>(args: Args<'b, 'v>, name: &str, beats: fn(f64, f64) -> bool) -> Outcome<'b, 'v> {
    let best = numbers(&args, name)?
        .into_iter()
        .reduce(|best, next| if beats(next.0, best.0) { next } else { best });
    best.map(|(_, value)| CowVal::Owned(value.clone_as_boxed()))
        .ok_or_else(|| ExecutionError::function_error(name, "the list is empty"))
}

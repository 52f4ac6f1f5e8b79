//! Kubernetes' quantity library. In a plugin a quantity is a double, which has the same methods.

use std::cmp::Ordering;

use super::*;
use crate::api::Quantity;

#[derive(Clone, Debug, PartialEq)]
pub struct CelQuantity(pub Quantity);

opaque_value!(CelQuantity, "kubernetes.Quantity");

pub(super) const CONSTRUCTOR: &[Overload] = &[global("quantity", 1..=1, |args| {
    Ok(CowVal::owned(CelQuantity(parse(text_at(&args, 0)?)?)))
})];

pub(super) const FUNCTIONS: &[Overload] = &[
    global("isQuantity", 1..=1, |args| {
        boolean(parse(text_at(&args, 0)?).is_ok())
    }),
    global("sign", 1..=1, sign),
    method("sign", 0..=0, sign),
    method("compareTo", 1..=1, |args| int(compare(&args)? as i64)),
    method("isGreaterThan", 1..=1, |it| boolean(compare(&it)?.is_gt())),
    method("isLessThan", 1..=1, |it| boolean(compare(&it)?.is_lt())),
    method("asApproximateFloat", 0..=0, |args| {
        double(amount(&*args[0])?.to_f64())
    }),
    method("isInteger", 0..=0, |it| {
        boolean(amount(&*it[0])?.is_whole())
    }),
    method("asInteger", 0..=0, |args| match amount(&*args[0])? {
        whole if whole.is_whole() => int(whole.value()),
        _ => Err(error("cannot convert value to integer")),
    }),
    method("add", 1..=1, |args| {
        combine(&args, Quantity::saturating_add)
    }),
    method("sub", 1..=1, |args| {
        combine(&args, Quantity::saturating_sub)
    }),
];

fn error(message: &str) -> ExecutionError {
    ExecutionError::function_error("quantity", message)
}

fn parse(text: &str) -> Fallible<Quantity> {
    let parsed = text.parse().ok().filter(|_| text.trim() == text);
    parsed.ok_or_else(|| {
        let suffix = text.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        let is_suffix_like =
            !suffix.is_empty() && suffix.chars().all(|c| "eEinumkKMGTP".contains(c));
        error(match is_suffix_like {
            true => "unable to parse quantity's suffix",
            false => {
                "quantities must match the regular expression \
                 '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"
            }
        })
    })
}

fn amount(value: &dyn Val) -> Fallible<Quantity> {
    match value.downcast_ref::<CelDouble>() {
        Some(double) => parse(&format!("{:.3}", double.inner())),
        None => cast::<CelQuantity>(value).map(|it| it.0),
    }
}

fn sign<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    int(amount(&*args[0])?.cmp(&Quantity::default()) as i64)
}

fn compare(args: &Args) -> Fallible<Ordering> {
    Ok(amount(&*args[0])?.cmp(&amount(&*args[1])?))
}

/// The result is a double if the receiver is.
fn combine<'b, 'v>(args: &Args, operation: fn(Quantity, Quantity) -> Quantity) -> Outcome<'b, 'v> {
    let other = match int_at(args, 1) {
        Ok(Some(whole)) => Quantity::from_value(whole),
        _ => amount(&*args[1])?,
    };
    let result = operation(amount(&*args[0])?, other);
    match args[0].get_type().kind() {
        Kind::Double => double(result.to_f64()),
        _ => Ok(CowVal::owned(CelQuantity(result))),
    }
}

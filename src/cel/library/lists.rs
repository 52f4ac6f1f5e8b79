//! Kubernetes' list library, and the functions of cel-go's whose work can outgrow their arguments.
//! The crate has the others.

use std::cmp::Ordering;

use super::operators::{all, apply, equal, includes};
use super::*;
use crate::cel::meter::spend;

pub(super) const FUNCTIONS: &[Overload] = &[
    method("sum", 0..=0, sum),
    method("min", 0..=0, |args| extreme(&args, "min", Ordering::Less)),
    method("max", 0..=0, |args| {
        extreme(&args, "max", Ordering::Greater)
    }),
    method("isSorted", 0..=0, |args| {
        let neighbours = list_at(&args, 0)?.windows(2);
        boolean(all(neighbours, |it| Ok(compare(&it[0], &it[1])?.is_le()))?)
    }),
    method("indexOf", 1..=1, |args| {
        first_equal(&mut list_at(&args, 0)?.iter().enumerate(), &*args[1])
    })
    .of::<CelList>(),
    method("lastIndexOf", 1..=1, |args| {
        first_equal(&mut list_at(&args, 0)?.iter().enumerate().rev(), &*args[1])
    })
    .of::<CelList>(),
    method("distinct", 0..=0, distinct),
    global("lists.range", 1..=1, |args| {
        let length = int_at(&args, 0)?.unwrap_or(0).max(0);
        spend(length as u64)?;
        list(Vec::from_iter(
            (0..length).map(|it| Box::new(CelInt::from(it)) as Boxed),
        ))
    }),
];

pub(super) fn sum<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let mut total = None;
    for item in list_at(&args, 0)? {
        if ![Kind::Int, Kind::UInt, Kind::Double].contains(&item.get_type().kind()) {
            return Err(wrong_type(item.as_ref(), "number"));
        }
        let item = CowVal::Owned(item.clone());
        total = Some(match total {
            Some(total) => apply('+', &vec![total, item])?,
            None => item,
        });
    }
    total.map_or_else(|| int(0), Ok)
}

fn compare(a: &Boxed, b: &Boxed) -> Fallible<Ordering> {
    let comparer = a.as_comparer();
    (comparer.ok_or_else(|| wrong_type(a.as_ref(), "a value with an order"))?).compare(b.as_ref())
}

fn extreme<'b, 'v>(args: &Args<'b, 'v>, name: &str, wanted: Ordering) -> Outcome<'b, 'v> {
    let empty = || ExecutionError::function_error(name, format!("{name} called on empty list"));
    let (mut best, others) = list_at(args, 0)?.split_first().ok_or_else(empty)?;
    for item in others {
        if compare(item, best)? == wanted {
            best = item;
        }
    }
    Ok(best.clone().into())
}

fn first_equal<'b, 'v>(
    items: &mut dyn Iterator<Item = (usize, &Boxed)>,
    sought: &dyn Val,
) -> Outcome<'b, 'v> {
    for (index, item) in items {
        if equal(item.as_ref(), sought)? {
            return int(index as i64);
        }
    }
    int(-1)
}

fn distinct<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let mut kept = Vec::new();
    for item in list_at(&args, 0)? {
        if !includes(&kept, item.as_ref())? {
            kept.push(item.clone());
        }
    }
    list(kept)
}

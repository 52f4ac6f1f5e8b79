//! The functions that operators, loops and macros are rewritten to. No expression can name them.

use std::collections::HashMap;

use cel::common::types::{CelMap, CelMapKey, CelOptional};

use super::*;
use crate::base::Order;
use crate::cel::meter::{pay_for, pay_in_full, spend};
use crate::cel::record::Record;

pub const PAY: &str = "@pay";
pub const PAY_IN_FULL: &str = "@payInFull";
pub const PAY_LOOP: &str = "@payLoop";
pub const SET_FIELDS: &str = "@setFields";

pub(super) const FUNCTIONS: &[Overload] = &[
    global(PAY, 1..=1, |mut args| {
        pay_for(args[0].as_ref()).map(|()| args.swap_remove(0))
    }),
    global(PAY_IN_FULL, 1..=1, |mut args| {
        pay_in_full(args[0].as_ref()).map(|()| args.swap_remove(0))
    }),
    global(PAY_LOOP, 2..=2, pay_loop),
    global(SET_FIELDS, 1..=1, set_fields),
    global("!=", 2..=2, |args| boolean(!equal(&*args[0], &*args[1])?)),
    global("@contained", 2..=2, contained),
    global("@pairs", 1..=1, pairs),
    global("@merge", 1..=1, merge),
];

/// As in Kubernetes. Plugins have their own.
pub(super) const STRICT: &[Overload] = &[
    global("==", 2..=2, |args| {
        let (a, b) = (args[0].as_ref(), args[1].as_ref());
        let is_ours = a.as_any().is_some() && a.get_type().kind() == Kind::Opaque;
        if is_ours && a.get_type() != b.get_type() && b.get_type().kind() != Kind::NullType {
            return Err(wrong_type(b, a.get_type().name()));
        }
        boolean(equal(a, b)?)
    }),
    global("+", 2..=2, |args| apply('+', &args)),
    global("-", 2..=2, |args| apply('-', &args)),
    global("*", 2..=2, |args| apply('*', &args)),
    global("*=", 2..=2, |args| apply('*', &args)),
    global("/", 2..=2, |args| apply('/', &args)),
    global("/=", 2..=2, |args| apply('/', &args)),
];

/// CEL's own arithmetic, paying for the result.
pub(super) fn apply<'b, 'v>(operator: char, args: &Args<'b, 'v>) -> Outcome<'b, 'v> {
    let (a, b) = (args[0].as_ref(), args[1].as_ref());
    let result = match operator {
        '+' => a.as_adder().map(|a| a.add(b)),
        '-' => a.as_subtractor().map(|a| a.sub(b)),
        '*' => a.as_multiplier().map(|a| a.mul(b)),
        _ => a.as_divider().map(|a| a.div(b)),
    };
    let result = result.unwrap_or_else(|| {
        let types = [a, b].map(|value| value.get_type().name().to_owned());
        let name = operator.to_string();
        Err(ExecutionError::no_such_overload(&name, types.into()))
    })?;
    pay_for(result.as_ref()).map(|()| CowVal::Owned(result.into_owned()))
}

/// CEL's equality, paid for as it goes. The crate's does not know a record for a map.
pub fn equal(a: &dyn Val, b: &dyn Val) -> Fallible<bool> {
    if let Some((a, b)) = a.downcast_ref::<CelList>().zip(b.downcast_ref::<CelList>()) {
        spend(1)?;
        let items = a.iter().zip(b.iter());
        return Ok(a.len() == b.len() && all(items, |(a, b)| equal(a.as_ref(), b.as_ref()))?);
    }
    if let Some((a, b)) = (a.downcast_ref::<CelOptional>()).zip(b.downcast_ref::<CelOptional>()) {
        spend(1)?;
        return match (a.inner(), b.inner()) {
            (Some(a), Some(b)) => equal(a, b),
            (a, b) => Ok(a.is_none() && b.is_none()),
        };
    }
    match [a, b].map(|it| it.get_type().kind()) {
        [Kind::Map, Kind::Map] => {
            let (keys, others) = (keys(a)?, keys(b)?);
            let has_same = |key: &&dyn Val| match (lookup(a, *key), lookup(b, *key)) {
                (Ok(a), Ok(b)) => equal(a.as_ref(), b.as_ref()),
                _ => Ok(false),
            };
            Ok(keys.len() == others.len() && all(keys.iter(), has_same)?)
        }
        [Kind::Map | Kind::List, _] => spend(1).map(|()| false),
        _ => pay_for(a).map(|()| a.equals(b)),
    }
}

pub(super) fn all<T>(
    items: impl Iterator<Item = T>,
    mut test: impl FnMut(T) -> Fallible<bool>,
) -> Fallible<bool> {
    for item in items {
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn includes(items: &[Boxed], value: &dyn Val) -> Fallible<bool> {
    let differs = |item: &Boxed| Ok(!equal(item.as_ref(), value)?);
    Ok(!all(items.iter(), differs)?)
}

fn contained<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let (value, within) = (args[0].as_ref(), args[1].as_ref());
    boolean(
        match (within.downcast_ref::<CelList>(), within.as_container()) {
            (Some(list), _) => includes(list, value)?,
            (_, Some(map)) => pay_for(value).and_then(|()| map.contains(value))?,
            _ => return Err(wrong_type(within, "list or map")),
        },
    )
}

/// In order, since the crate's maps would give another in each run.
fn keys<'b, 'v>(map: &'b (dyn Val + 'v)) -> Fallible<Vec<&'b (dyn Val + 'v)>> {
    let keys: Vec<&dyn Val> = match map.downcast_ref::<Record>() {
        Some(record) => record.entries().map(|(key, _)| key as _).collect(),
        None => {
            let mut keys = Vec::from_iter(cast::<CelMap>(map)?.keys());
            keys.order();
            keys.into_iter().map(CelMapKey::inner).collect()
        }
    };
    spend(1)?;
    keys.iter().try_for_each(|&key| pay_for(key))?;
    Ok(keys)
}

fn lookup<'b, 'v>(map: &'b (dyn Val + 'v), key: &dyn Val) -> Outcome<'b, 'v> {
    (map.as_indexer().ok_or_else(|| wrong_type(map, "map"))?).get(key)
}

/// Pays for each item of a loop's range before the loop starts.
fn pay_loop<'b, 'v>(mut args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let steps_per_item = int_at(&args, 1)?.unwrap_or(1) as u64;
    let mut range = args.swap_remove(0);
    if range.get_type().kind() == Kind::Map {
        let keys = keys(range.as_ref())?.into_iter();
        range = list(keys.map(|key| key.clone_as_boxed()).collect())?;
    }
    let length = range.downcast_ref::<CelList>().map_or(0, |it| it.len());
    spend(length as u64 * steps_per_item)?;
    pay_for(range.as_ref()).map(|()| range)
}

fn set_fields<'b, 'v>(mut args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let optional = (args[0].downcast_ref::<CelOptional>()).and_then(|it| it.inner());
    let record = optional.unwrap_or(&*args[0]).downcast_ref::<Record>();
    Ok(match record.map(Record::set_fields) {
        Some(view) if optional.is_some() => CowVal::owned(CelOptional::of(Box::new(view))),
        Some(view) => CowVal::owned(view),
        None => args.swap_remove(0),
    })
}

/// Each index or key with its value.
fn pairs<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let range = args[0].as_ref();
    let keys: Vec<Boxed> = match range.downcast_ref::<CelList>() {
        Some(items) => Vec::from_iter((0..items.len() as i64).map(|it| {
            let index: Boxed = Box::new(CelInt::from(it));
            index
        })),
        None => keys(range)?.iter().map(|it| it.clone_as_boxed()).collect(),
    };
    let pair = |key: Boxed<'v>| {
        let value = lookup(range, key.as_ref())?;
        pay_for(value.as_ref())?;
        list(vec![key, value.into_owned()]).map(CowVal::into_owned)
    };
    list(keys.into_iter().map(pair).collect::<Fallible<_>>()?)
}

/// One map from a list of them.
fn merge<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let mut merged = HashMap::new();
    for map in list_at(&args, 0)? {
        for key in keys(map.as_ref())? {
            let value = lookup(map.as_ref(), key)?;
            pay_for(value.as_ref())?;
            let owned_key = CelMapKey::try_from(key.clone_as_boxed())?;
            if merged.insert(owned_key, value.into_owned()).is_some() {
                let key = crate::cel::Reply::new(key);
                let message = format!("insert failed: key {key} already exists");
                return Err(ExecutionError::function_error("transformMapEntry", message));
            }
        }
    }
    Ok(CowVal::owned(CelMap::from(merged)))
}

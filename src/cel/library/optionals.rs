//! The functions of cel-go's optional values that the crate lacks.

use cel::common::types::CelOptional;

use super::*;

pub(super) const FUNCTIONS: &[Overload] = &[
    method("first", 0..=0, |args| optional(list_at(&args, 0)?.first())),
    method("last", 0..=0, |args| optional(list_at(&args, 0)?.last())),
    method("unwrapOpt", 0..=0, unwrap),
    global("optional.unwrap", 1..=1, unwrap),
];

fn optional<'b, 'v>(item: Option<&Boxed<'v>>) -> Outcome<'b, 'v> {
    let optional = (item.cloned()).map_or_else(CelOptional::none, CelOptional::of);
    Ok(CowVal::owned(optional))
}

fn unwrap<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let mut present = Vec::new();
    for item in list_at(&args, 0)? {
        let inner = cast::<CelOptional>(item.as_ref())?.inner();
        present.extend(inner.map(|it| it.clone_as_boxed()));
    }
    list(present)
}

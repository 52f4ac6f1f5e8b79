//! cel-go's extension for lists that are taken as sets.

use super::operators::{all, includes};
use super::*;

pub(super) const FUNCTIONS: &[Overload] = &[
    global("sets.contains", 2..=2, |args| boolean(covers(&args, 0, 1)?)),
    global("sets.equivalent", 2..=2, |args| {
        boolean(covers(&args, 0, 1)? && covers(&args, 1, 0)?)
    }),
    global("sets.intersects", 2..=2, |args| {
        let (a, b) = (list_at(&args, 0)?, list_at(&args, 1)?);
        boolean(!all(a.iter(), |it| Ok(!includes(b, it.as_ref())?))?)
    }),
];

fn covers(args: &Args, whole: usize, part: usize) -> Fallible<bool> {
    let whole = list_at(args, whole)?;
    all(list_at(args, part)?.iter(), |it| {
        includes(whole, it.as_ref())
    })
}

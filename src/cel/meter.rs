//! Bounds the work of one evaluation, for which the `cel` crate has no budget of its own.
//!
//! [`instrument`] rewrites an expression so that it pays for all data that it reads and for each
//! loop before the loop starts. No function that is offered grows its input, except `+`, which
//! pays.

use std::cell::Cell;

use cel::ExecutionError;
use cel::common::ast::{CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators};
use cel::common::types::{CelBytes, CelInt, CelList, CelMap, CelOptional, CelString};
use cel::common::value::Val;

/// One unit is about one value read or one operator applied.
pub const BUDGET: u64 = 200_000;
pub const PAY: &str = "@pay";
pub const PAY_LOOP: &str = "@payLoop";
/// Arithmetic is redirected to functions of these names.
pub const ARITHMETIC: [(&str, &str); 4] = [
    (operators::ADD, "+"),
    (operators::SUBSTRACT, "-"),
    (operators::MULTIPLY, "*"),
    (operators::DIVIDE, "/"),
];

thread_local! {
    /// The crate's functions are plain pointers, which cannot carry this.
    static SPENT: Cell<u64> = const { Cell::new(0) };
}

/// The result of `evaluate`, and what it cost. A cost above [`BUDGET`] voids the result.
pub fn metered<T>(evaluate: impl FnOnce() -> T) -> (T, u64) {
    SPENT.set(0);
    (evaluate(), SPENT.get())
}

pub fn spend(cost: u64) -> Result<(), ExecutionError> {
    SPENT.set(SPENT.get().saturating_add(cost).min(BUDGET + 1));
    if SPENT.get() > BUDGET {
        Err(ExecutionError::function_error("cost", "over budget"))
    } else {
        Ok(())
    }
}

/// Pays for the size of a value, and stops counting as soon as the budget is gone.
pub fn pay_for(value: &dyn Val) -> Result<(), ExecutionError> {
    let text = value
        .downcast_ref::<CelString>()
        .map(|text| text.inner().len());
    spend(
        1 + text
            .or(value
                .downcast_ref::<CelBytes>()
                .map(|bytes| bytes.inner().len()))
            .unwrap_or(0) as u64
            / 16,
    )?;
    if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner()
            .iter()
            .try_for_each(|item| pay_for(item.as_ref()))
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner()
            .iter()
            .try_for_each(|(key, item)| pay_for(key.inner()).and_then(|()| pay_for(item.as_ref())))
    } else {
        value
            .downcast_ref::<CelOptional>()
            .and_then(|optional| optional.inner())
            .map_or(Ok(()), pay_for)
    }
}

pub fn children(expr: &mut Expr) -> Vec<&mut IdedExpr> {
    match expr {
        Expr::Call(call) => call
            .target
            .as_deref_mut()
            .into_iter()
            .chain(&mut call.args)
            .collect(),
        Expr::Comprehension(fold) => vec![
            &mut fold.iter_range,
            &mut fold.accu_init,
            &mut fold.loop_cond,
            &mut fold.loop_step,
            &mut fold.result,
        ],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(cel::common::ast::MapExpr { entries })
        | Expr::Struct(cel::common::ast::StructExpr { entries, .. }) => {
            let parts = entries.iter_mut().map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
                EntryExpr::StructField(field) => vec![&mut field.value],
            });
            parts.flatten().collect()
        }
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Unspecified => Vec::new(),
    }
}

/// What one pass over the expression costs, apart from its data.
pub fn size(expr: &mut IdedExpr) -> u64 {
    let literal = match &expr.expr {
        Expr::Literal(LiteralValue::String(text)) => text.inner().len(),
        Expr::Literal(LiteralValue::Bytes(bytes)) => bytes.inner().len(),
        _ => 0,
    };
    1 + literal as u64 / 16 + children(&mut expr.expr).into_iter().map(size).sum::<u64>()
}

fn wrap(expr: &mut IdedExpr, function: &str, extra: Option<u64>) {
    let id = expr.id;
    let extra = extra.map(|number| IdedExpr {
        id,
        expr: Expr::Literal(LiteralValue::Int(CelInt::from(number as i64))),
    });
    let args = [std::mem::take(expr)].into_iter().chain(extra).collect();
    *expr = IdedExpr {
        id,
        expr: Expr::Call(CallExpr {
            func_name: function.to_owned(),
            target: None,
            args,
        }),
    };
}

/// The macros' accumulators have names that no one can type. The crate recognises their uses by
/// shape, to append in place, so those are left alone.
fn is_accumulator(expr: &IdedExpr) -> bool {
    matches!(&expr.expr, Expr::Ident(name) if name.starts_with('@'))
}

/// `borrowed` means that the parent only looks into the value, at no cost that grows with it.
pub fn instrument(expr: &mut IdedExpr, borrowed: bool) {
    let reads_data = match &mut expr.expr {
        Expr::Ident(name) => !name.starts_with('@') && name != "optional",
        Expr::Select(select) => {
            instrument(&mut select.operand, true);
            true
        }
        Expr::Call(call) => {
            let looks_into = matches!(call.func_name.as_str(), operators::INDEX | "size");
            if let Some((_, name)) = ARITHMETIC.iter().find(|(operator, _)| {
                *operator == call.func_name && !call.args.iter().any(is_accumulator)
            }) {
                call.func_name = (*name).to_owned();
            }
            for (index, child) in call
                .target
                .as_deref_mut()
                .into_iter()
                .chain(&mut call.args)
                .enumerate()
            {
                instrument(child, looks_into && index == 0);
            }
            call.func_name == operators::INDEX
        }
        Expr::Comprehension(fold) => {
            let step = size(&mut fold.loop_step) + size(&mut fold.loop_cond);
            for child in [
                &mut fold.iter_range,
                &mut fold.accu_init,
                &mut fold.loop_cond,
                &mut fold.loop_step,
                &mut fold.result,
            ] {
                instrument(child, false);
            }
            wrap(&mut fold.iter_range, PAY_LOOP, Some(step));
            true
        }
        other => {
            children(other)
                .into_iter()
                .for_each(|child| instrument(child, false));
            false
        }
    };
    if reads_data && !borrowed {
        wrap(expr, PAY, None);
    }
}

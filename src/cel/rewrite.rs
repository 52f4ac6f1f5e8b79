//! Rewrites a checked tree for the crate's interpreter: it is to pay for its work, and to follow
//! Kubernetes where the crate does not.

use cel::common::ast::operators as op;
use cel::common::ast::{CallExpr, Expr, IdedExpr};

use super::Dialect;
use super::library::operators::{PAY, PAY_IN_FULL, PAY_LOOP, SET_FIELDS};
use super::tree::{children, is_named, operands, size, wrap};

const ORDERINGS: [&str; 4] = [op::LESS, op::LESS_EQUALS, op::GREATER, op::GREATER_EQUALS];
const EQUALITIES: [(&str, &str); 3] = [
    (op::EQUALS, "=="),
    (op::NOT_EQUALS, "!="),
    (op::IN, "@contained"),
];
/// Each with our function for it, and the one for a result that is compared.
const ARITHMETIC: [(&str, &str, &str); 4] = [
    (op::ADD, "+", "+"),
    (op::SUBSTRACT, "-", "-"),
    (op::MULTIPLY, "*", "*="),
    (op::DIVIDE, "/", "/="),
];

/// What the parent does with a value.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Copies,
    /// At no cost that grows with the value, or else at a cost that the parent pays.
    LooksInto,
    Compares,
}

pub fn is_ordering(call: &CallExpr) -> bool {
    ORDERINGS.contains(&call.func_name.as_str())
}

pub fn rewrite(tree: &mut IdedExpr, dialect: Dialect) {
    rewrite_node(tree, Use::Copies, dialect);
}

/// The macros' accumulators have names that no one can type. The crate recognises their uses by
/// shape, to append in place, so those are left alone.
fn is_accumulator(expr: &IdedExpr) -> bool {
    matches!(&expr.expr, Expr::Ident(name) if name.starts_with('@'))
}

/// Whether the value stays in its variable, and is not copied out.
fn is_borrowed(expr: &IdedExpr) -> bool {
    match &expr.expr {
        Expr::Ident(_) => true,
        Expr::Select(select) => is_borrowed(&select.operand),
        Expr::Call(call) => call.func_name == op::INDEX && is_borrowed(&call.args[0]),
        _ => false,
    }
}

fn rewrite_node(expr: &mut IdedExpr, usage: Use, dialect: Dialect) {
    let is_free = is_accumulator(expr) || usage == Use::LooksInto && is_borrowed(expr);
    let yields_data = match &mut expr.expr {
        Expr::Ident(_) => true,
        Expr::Select(select) => {
            rewrite_node(&mut select.operand, Use::LooksInto, dialect);
            if select.test {
                wrap(&mut select.operand, SET_FIELDS, None);
            }
            !select.test
        }
        Expr::Call(call) => rewrite_call(call, usage, dialect),
        Expr::Comprehension(fold) => {
            let step = size(&mut fold.loop_step) + size(&mut fold.loop_cond);
            rewrite_node(&mut fold.iter_range, Use::LooksInto, dialect);
            wrap(&mut fold.iter_range, PAY_LOOP, Some(step as i64));
            for child in children(&mut expr.expr).into_iter().skip(1) {
                rewrite_node(child, Use::Copies, dialect);
            }
            true
        }
        other => {
            for child in children(other) {
                rewrite_node(child, Use::Copies, dialect);
            }
            false
        }
    };
    if yields_data && !is_free {
        wrap(expr, PAY, None);
    }
}

/// Returns whether the result is to be paid for.
fn rewrite_call(call: &mut CallExpr, usage: Use, dialect: Dialect) -> bool {
    let name = call.func_name.clone();
    let accumulates = call.args.iter().any(is_accumulator);
    let equality = EQUALITIES.iter().find(|it| it.0 == name);
    let arithmetic = ARITHMETIC.iter().find(|it| it.0 == name && !accumulates);
    let compares = is_ordering(call) || arithmetic.is_some() && usage == Use::Compares;
    let has_literal = (call.args.iter()).any(|it| matches!(it.expr, Expr::Literal(_)));
    for (index, operand) in operands(call).enumerate() {
        let looks_into = index == 0 && [op::INDEX, "size"].contains(&name.as_str());
        let usage = match equality {
            _ if looks_into => Use::LooksInto,
            Some(_) if is_borrowed(operand) => Use::LooksInto,
            _ if compares || equality.is_some() => Use::Compares,
            _ => Use::Copies,
        };
        rewrite_node(operand, usage, dialect);
    }
    match (name.as_str(), equality, arithmetic) {
        // The crate's own is quicker, and right for a literal.
        (op::EQUALS | op::NOT_EQUALS, ..) if has_literal && dialect == Dialect::Plugin => {}
        (_, Some((_, own)), _) => call.func_name = (*own).to_owned(),
        (.., Some((_, _, exact))) if compares => call.func_name = (*exact).to_owned(),
        (.., Some((_, own, _))) => call.func_name = (*own).to_owned(),
        (op::OPT_SELECT, ..) => wrap(&mut call.args[0], SET_FIELDS, None),
        ("format", ..) => (call.args.iter_mut()).for_each(|it| wrap(it, PAY_IN_FULL, None)),
        // If both sides fail, cel-go reports the left one's error and the crate the right one's.
        // The result does not depend on the order.
        (op::LOGICAL_AND | op::LOGICAL_OR, ..)
            if dialect == Dialect::DeviceSelector && !accumulates =>
        {
            call.args.reverse()
        }
        _ => {}
    }
    [op::INDEX, op::OPT_INDEX, op::OPT_SELECT].contains(&name.as_str())
        || is_named(call) && name != "size"
}

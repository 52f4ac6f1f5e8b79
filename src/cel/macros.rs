//! `cel.bind`, `sortBy`, `optMap` and the loops with two variables. The crate's parser knows only
//! the standard macros, so these are expanded after it.

use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, IdedExpr, ListExpr, LiteralValue};
use cel::parser::PrattParser;

use super::tree::{children, node, operands, path, walk};

/// Each has its name, how many of its arguments are variables, how many there are in all, and what
/// it means. `_0` is the receiver, `$x` a fresh name, and `PAIR(e)` is `e` with both variables set.
#[rustfmt::skip]
const TEMPLATES: [(&str, usize, usize, &str); 13] = [
    ("sortBy", 1, 2,
        "cel.bind($l, _0, $l._sortByAssociatedKeys($l.map($i, cel.bind(_1, $i, _2))))"),
    ("optMap", 1, 2, "_0.optFlatMap(_1, optional.of(_2))"),
    ("optFlatMap", 1, 2,
        "cel.bind($o, _0, $o.hasValue() ? cel.bind(_1, $o.value(), _2) : optional.none())"),
    ("all", 2, 3, "_pairs(_0).all($p, PAIR(_3))"),
    ("exists", 2, 3, "_pairs(_0).exists($p, PAIR(_3))"),
    ("existsOne", 2, 3, "_pairs(_0).exists_one($p, PAIR(_3))"),
    ("exists_one", 2, 3, "_0.existsOne(_1, _2, _3)"),
    ("transformList", 2, 3, "_0.transformList(_1, _2, true, _3)"),
    ("transformList", 2, 4, "_pairs(_0).map($p, PAIR(_3), PAIR(_4))"),
    ("transformMap", 2, 3, "_0.transformMap(_1, _2, true, _3)"),
    ("transformMap", 2, 4, "_0.transformMapEntry(_1, _2, _3, {_1: _4})"),
    ("transformMapEntry", 2, 3, "_0.transformMapEntry(_1, _2, true, _3)"),
    ("transformMapEntry", 2, 4, "_merge(_0.transformList(_1, _2, _3, _4))"),
];
const PAIR: &str = "cel.bind(_1, $p[0], cel.bind(_2, $p[1], ";
/// Keeps the tree shallow where one bound path is built on another.
const MAX_INLINED_KEYS: usize = 6;

pub fn names() -> impl Iterator<Item = &'static str> {
    let standard = ["has", "map", "filter", "cel.bind"].into_iter();
    standard.chain(TEMPLATES.into_iter().map(|(name, ..)| name))
}

/// A call that does not have a macro's form is left as it is.
pub fn expand(expr: &mut IdedExpr, fresh_names: &mut u32) {
    for child in children(&mut expr.expr) {
        expand(child, fresh_names);
    }
    let Expr::Call(call) = &mut expr.expr else {
        return;
    };
    if let Some(bound) = bind(call) {
        *expr = bound;
    } else if let Some(filled) = fill_template(call, fresh_names) {
        *expr = filled;
        expand(expr, fresh_names);
    }
}

fn variable(expr: &IdedExpr) -> Option<&str> {
    match &expr.expr {
        Expr::Ident(name) => Some(name),
        _ => None,
    }
}

fn bind(call: &mut CallExpr) -> Option<IdedExpr> {
    let is_bind = call.func_name == "bind" && variable(call.target.as_ref()?) == Some("cel");
    let [name, value, body] = call.args.as_mut_slice() else {
        return None;
    };
    let name = variable(name).filter(|_| is_bind)?.to_owned();
    let (value, mut body) = (std::mem::take(value), std::mem::take(body));
    if inline(&name, &value, &mut body) {
        return Some(body);
    }
    Some(node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: node(Expr::List(ListExpr::default())),
        iter_var: "#unused".to_owned(),
        iter_var2: None,
        accu_init: value,
        loop_cond: node(Expr::Literal(LiteralValue::Boolean(false.into()))),
        loop_step: node(Expr::Literal(LiteralValue::Null)),
        accu_var: name,
        result: body,
    }))))
}

/// Writes a bound path out in `body`. It then fails only where it is used, as in cel-go, and its
/// fields can be checked and shown.
fn inline(name: &str, value: &IdedExpr, body: &mut IdedExpr) -> bool {
    let Some(keys) = path(value).filter(|keys| keys.len() <= MAX_INLINED_KEYS) else {
        return false;
    };
    let mut is_captured = false;
    walk(body, &mut |_, bound| {
        is_captured |= bound.iter().any(|it| it == keys[0]);
        true
    });
    walk(body, &mut |node, bound| {
        let is_use = variable(node) == Some(name) && bound.iter().all(|it| it != name);
        if is_use && !is_captured {
            node.clone_from(value);
        }
        !is_use
    });
    !is_captured
}

fn fill_template(call: &mut CallExpr, fresh_names: &mut u32) -> Option<IdedExpr> {
    call.target.as_ref()?;
    let (.., template) = TEMPLATES.iter().find(|&&(name, variables, arity, _)| {
        (name, arity) == (&call.func_name, call.args.len())
            && (call.args[..variables].iter()).all(|it| variable(it).is_some())
    })?;
    *fresh_names += 1;
    let text = (template.replace("PAIR(_3", &format!("{PAIR}_3)")))
        .replace("PAIR(_4", &format!("{PAIR}_4)"))
        .replace('$', &format!("__{fresh_names}"));
    let mut filled = PrattParser::new().parse(&text).ok()?;
    let given: Vec<_> = operands(call).collect();
    walk(&mut filled, &mut |node, _| {
        let index = variable(node).and_then(|it| it.strip_prefix('_')?.parse::<usize>().ok());
        if let Some(index) = index {
            node.clone_from(given[index]);
        } else if let Expr::Call(call) = &mut node.expr
            && let Some(hidden) = call.func_name.strip_prefix('_')
            && hidden.starts_with(char::is_alphabetic)
        {
            call.func_name = format!("@{hidden}");
        }
        index.is_none()
    });
    Some(filled)
}

//! Walking and building syntax trees.

use cel::common::ast::{CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue, MapExpr, StructExpr};

pub fn children(expr: &mut Expr) -> Vec<&mut IdedExpr> {
    match expr {
        Expr::Call(call) => operands(call).collect(),
        Expr::Comprehension(fold) => vec![
            &mut fold.iter_range,
            &mut fold.accu_init,
            &mut fold.loop_cond,
            &mut fold.loop_step,
            &mut fold.result,
        ],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(MapExpr { entries }) | Expr::Struct(StructExpr { entries, .. }) => {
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

/// The receiver, if there is one, and the arguments.
pub fn operands(call: &mut CallExpr) -> impl Iterator<Item = &mut IdedExpr> {
    call.target.as_deref_mut().into_iter().chain(&mut call.args)
}

/// Visits each node, parents first, with the names that the loops around it bind. `visit` says
/// whether to go on into the node's children.
pub fn walk(expr: &mut IdedExpr, visit: &mut dyn FnMut(&mut IdedExpr, &[String]) -> bool) {
    walk_within(expr, &[], visit);
}

fn walk_within(
    expr: &mut IdedExpr,
    bound: &[String],
    visit: &mut dyn FnMut(&mut IdedExpr, &[String]) -> bool,
) {
    if !visit(expr, bound) {
        return;
    }
    let inside = match &expr.expr {
        Expr::Comprehension(fold) => {
            Some([bound, &[fold.iter_var.clone(), fold.accu_var.clone()]].concat())
        }
        _ => None,
    };
    for (index, child) in children(&mut expr.expr).into_iter().enumerate() {
        // A loop's range and first value are outside its scope.
        let bound = inside.as_deref().filter(|_| index > 1).unwrap_or(bound);
        walk_within(child, bound, visit);
    }
}

/// The names that the expression takes from outside itself.
pub fn free_names(expr: &mut IdedExpr) -> Vec<String> {
    let mut names = Vec::new();
    walk(expr, &mut |node, bound| {
        if let Expr::Ident(name) = &node.expr
            && !bound.contains(name)
            && !names.contains(name)
        {
            names.push(name.clone());
        }
        true
    });
    names
}

pub fn is_deeper_than(expr: &mut IdedExpr, limit: usize) -> bool {
    (children(&mut expr.expr).into_iter()).any(|it| limit == 0 || is_deeper_than(it, limit - 1))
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

pub fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

/// Makes `expr` the first argument of `function`.
pub fn wrap(expr: &mut IdedExpr, function: &str, second: Option<i64>) {
    let second = second.map(|number| node(Expr::Literal(LiteralValue::Int(number.into()))));
    *expr = node(Expr::Call(CallExpr {
        func_name: function.to_owned(),
        target: None,
        args: [std::mem::take(expr)].into_iter().chain(second).collect(),
    }));
}

pub fn string_literal(expr: &IdedExpr) -> Option<&str> {
    match &expr.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}

/// Whether this calls a function by its name, and is no operator.
pub fn is_named(call: &CallExpr) -> bool {
    call.func_name.starts_with(char::is_alphabetic)
}

/// The variable and the keys of `a.b["c"].?d`, or of has() of it.
pub fn path(expr: &IdedExpr) -> Option<Vec<&str>> {
    use cel::common::ast::operators::{INDEX, OPT_INDEX, OPT_SELECT};
    let (operand, key) = match &expr.expr {
        Expr::Ident(name) => return Some(vec![name]),
        Expr::Select(select) => (&*select.operand, select.field.as_str()),
        Expr::Call(call) if [INDEX, OPT_INDEX, OPT_SELECT].contains(&&*call.func_name) => {
            (call.args.first()?, string_literal(call.args.get(1)?)?)
        }
        _ => return None,
    };
    let mut keys = path(operand)?;
    keys.push(key);
    Some(keys)
}

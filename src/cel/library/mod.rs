//! The functions that expressions can call, beyond CEL's standard ones: a file for each library.

/// Makes a struct a CEL value that has methods and equality, and no operators.
macro_rules! opaque_value {
    ($name:ident, $type_name:literal) => {
        impl $name {
            pub const TYPE_NAME: &str = $type_name;
        }

        impl cel::common::value::StaticVal for $name {}

        impl Val for $name {
            fn get_type(&self) -> &Type {
                Self::cel_type()
            }

            fn cel_type() -> &'static Type {
                static TYPE: Type = Type::simple_type(Kind::Opaque, $name::TYPE_NAME);
                &TYPE
            }

            fn equals(&self, other: &dyn Val) -> bool {
                other.downcast_ref::<Self>() == Some(self)
            }

            fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v> {
                Box::new(self.clone())
            }

            fn as_any(&self) -> Option<&dyn std::any::Any> {
                Some(self)
            }
        }
    };
}

mod lists;
pub mod operators;
mod optionals;
mod plugins;
pub mod quantity;
pub mod regex;
pub mod semver;
mod sets;
mod strings;

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use cel::common::functions::Function;
use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelString, DYN_TYPE, Kind, Type};
use cel::common::value::{CowVal, FromVal, Val};
use cel::{Context, Env, ExecutionError};

use super::Dialect;
use super::objects::Boxed;

type Args<'b, 'v> = Vec<CowVal<'b, 'v>>;
type Fallible<T> = Result<T, ExecutionError>;
type Outcome<'b, 'v> = Fallible<CowVal<'b, 'v>>;

/// What the crate has, in its standard library and its extensions for strings and lists.
const FROM_THE_CRATE: &str = "size contains startsWith endsWith int uint double string bool bytes \
    dyn type hasValue value or orValue optional.of optional.none optional.ofNonZeroValue charAt \
    lowerAscii upperAscii trim split substring format strings.quote slice flatten reverse sort";

/// Kubernetes' libraries that are not here, with their functions.
const LACKING: [(&str, &str); 4] = [
    (
        "URL functions",
        "url isURL getScheme getHost getHostname getPort getEscapedPath getQuery",
    ),
    (
        "IP and CIDR functions",
        "ip isIP ip.isCanonical family isUnspecified isLoopback isLinkLocalMulticast \
         isLinkLocalUnicast isGlobalUnicast cidr isCIDR containsIP containsCIDR masked \
         prefixLength",
    ),
    (
        "timestamps and durations",
        "timestamp duration getFullYear getMonth getDate getDayOfMonth getDayOfWeek getDayOfYear \
         getHours getMinutes getSeconds getMilliseconds",
    ),
    ("named formats", "validate"),
];

struct Overload {
    name: &'static str,
    /// `None` for a function that is no method.
    receiver: Option<fn() -> &'static Type>,
    /// Not counting the receiver, which is passed as the first argument.
    arity: RangeInclusive<usize>,
    function: Function,
}

const fn global(name: &'static str, arity: RangeInclusive<usize>, function: Function) -> Overload {
    Overload {
        name,
        receiver: None,
        arity,
        function,
    }
}

/// A method that checks its receiver's type itself.
const fn method(name: &'static str, arity: RangeInclusive<usize>, function: Function) -> Overload {
    let mut overload = global(name, arity, function);
    overload.receiver = Some(|| &DYN_TYPE);
    overload
}

impl Overload {
    /// For a name that methods of other types have too.
    const fn of<T: Val>(mut self) -> Self {
        self.receiver = Some(T::cel_type);
        self
    }
}

/// The first that fits a call is taken.
fn overloads(dialect: Dialect) -> impl Iterator<Item = &'static Overload> {
    let own: [&[Overload]; 2] = match dialect {
        Dialect::Plugin => [plugins::FUNCTIONS, plugins::STATUSES],
        Dialect::DeviceSelector => [operators::STRICT, quantity::CONSTRUCTOR],
    };
    let shared = [
        operators::FUNCTIONS,
        semver::FUNCTIONS,
        quantity::FUNCTIONS,
        lists::FUNCTIONS,
        strings::FUNCTIONS,
        regex::FUNCTIONS,
        sets::FUNCTIONS,
        optionals::FUNCTIONS,
    ];
    own.into_iter().chain(shared).flatten()
}

fn environment(dialect: Dialect) -> Arc<Env> {
    let mut env = Env::stdlib();
    for (index, overload) in overloads(dialect).enumerate() {
        let Overload { name, function, .. } = *overload;
        for arity in overload.arity.clone() {
            let (id, args) = (format!("{index}/{arity}"), (0..arity).map(|_| DYN_TYPE));
            let added = match overload.receiver {
                Some(of) => {
                    env.add_member_overload(name, &id, of().to_owned(), args.collect(), function)
                }
                None => env.add_overload(name, &id, args.collect(), function),
            };
            debug_assert!(added.is_ok(), "{name} is declared twice");
        }
    }
    // Last, so that ours hide those of theirs whose work has no bound.
    let added = cel::extensions::strings(&mut env).and(cel::extensions::lists(&mut env));
    debug_assert!(added.is_ok(), "{added:?}");
    Arc::new(env)
}

pub(super) fn context<'v>(dialect: Dialect) -> Context<'static, 'v> {
    static PLUGIN: LazyLock<Arc<Env>> = LazyLock::new(|| environment(Dialect::Plugin));
    static DEVICE: LazyLock<Arc<Env>> = LazyLock::new(|| environment(Dialect::DeviceSelector));
    Context::with_env(match dialect {
        Dialect::Plugin => PLUGIN.clone(),
        Dialect::DeviceSelector => DEVICE.clone(),
    })
}

pub(super) fn names(dialect: Dialect) -> Vec<&'static str> {
    let mut names = Vec::from_iter(FROM_THE_CRATE.split(' '));
    for Overload { name, .. } in overloads(dialect) {
        if name.starts_with(char::is_alphabetic) && !names.contains(name) {
            names.push(name);
        }
    }
    names
}

/// The library of Kubernetes that has this function, if schedlab lacks it.
pub fn lacking(function: &str) -> Option<&'static str> {
    let has = |names: &str| names.split(' ').any(|it| it == function);
    let library = LACKING.into_iter().find(|(_, names)| has(names));
    let formats = function.starts_with("format.").then_some("named formats");
    library.map(|(library, _)| library).or(formats)
}

fn wrong_type(value: &dyn Val, wanted: &str) -> ExecutionError {
    ExecutionError::UnexpectedType {
        got: value.get_type().name().to_owned(),
        want: wanted.to_owned(),
    }
}

fn cast<'b, 'v, T: FromVal<'b, 'v> + Val>(value: &'b (dyn Val + 'v)) -> Fallible<&'b T> {
    (value.downcast_ref()).ok_or_else(|| wrong_type(value, T::cel_type().name()))
}

fn text_at<'a>(args: &'a Args, index: usize) -> Fallible<&'a str> {
    cast::<CelString>(args[index].as_ref()).map(|text| text.inner())
}

fn list_at<'a, 'v>(args: &'a Args<'_, 'v>, index: usize) -> Fallible<&'a [Boxed<'v>]> {
    cast::<CelList>(args[index].as_ref()).map(|list| list.inner())
}

/// `None` if the call has no such argument.
fn int_at(args: &Args, index: usize) -> Fallible<Option<i64>> {
    let int = args.get(index).map(|it| cast::<CelInt>(it.as_ref()));
    Ok(int.transpose()?.map(|int| *int.inner()))
}

/// An optional argument that limits a count. A negative one sets no limit.
fn limit_at(args: &Args, index: usize) -> Fallible<usize> {
    let limit = int_at(args, index)?.and_then(|it| usize::try_from(it).ok());
    Ok(limit.unwrap_or(usize::MAX))
}

fn number(value: &dyn Val) -> Option<f64> {
    let double = value.downcast_ref::<CelDouble>().map(|it| *it.inner());
    double.or_else(|| Some(*value.downcast_ref::<CelInt>()?.inner() as f64))
}

fn boolean<'b, 'v>(value: bool) -> Outcome<'b, 'v> {
    Ok(CowVal::Borrowed(match value {
        true => &CelBool::TRUE,
        false => &CelBool::FALSE,
    }))
}

fn int<'b, 'v>(value: i64) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(CelInt::from(value)))
}

fn double<'b, 'v>(value: f64) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(CelDouble::from(value)))
}

fn string<'b, 'v>(value: String) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(CelString::from(value)))
}

fn list<'b, 'v>(items: Vec<Boxed<'v>>) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(CelList::from(items)))
}

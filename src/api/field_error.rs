//! Validation errors in the shape that Kubernetes gives them.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq)]
pub struct FieldError {
    pub path: String,
    pub problem: String,
    pub hint: Option<String>,
}

/// Characters that cannot be seen are escaped, as Go's `%q` does.
pub(super) fn json(value: impl Serialize) -> String {
    let text = serde_json::to_string(&value).unwrap_or_default();
    let visible = |c: char| match c.is_ascii() || c.escape_debug().len() == 1 {
        true => c.to_string(),
        false => format!("\\u{:04x}", u32::from(c)),
    };
    text.chars().map(visible).collect()
}

impl FieldError {
    pub fn new(path: impl Into<String>, problem: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            problem: problem.into(),
            hint: None,
        }
    }

    pub fn invalid(path: impl Into<String>, value: impl Serialize, why: impl fmt::Display) -> Self {
        Self::new(path, format!("Invalid value: {}: {why}", json(value)))
    }

    pub fn unsupported(path: impl Into<String>, value: &str, supported: &[&str]) -> Self {
        let listed: Vec<_> = supported.iter().map(json).collect();
        let error = Self::new(
            path,
            format!(
                "Unsupported value: {}: supported values: {}",
                json(value),
                listed.join(", ")
            ),
        );
        match crate::base::nearest(value, supported.iter().copied()) {
            Some(name) => error.hint(format!("did you mean {name}?")),
            None => error,
        }
    }

    pub fn required(path: impl Into<String>, why: &str) -> Self {
        Self::new(
            path,
            if why.is_empty() {
                "Required value".into()
            } else {
                format!("Required value: {why}")
            },
        )
    }

    pub(crate) fn forbidden(path: impl Into<String>, why: &str) -> Self {
        Self::new(path, format!("Forbidden: {why}"))
    }

    pub fn duplicate(path: impl Into<String>, value: impl Serialize) -> Self {
        Self::new(path, format!("Duplicate value: {}", json(value)))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.problem)
    }
}

const NAME_RULE: &str = "\
    must consist of alphanumeric characters, '-', '_' or '.', and must start and end with \
    an alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for \
    validation is '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')";
const SUBDOMAIN_RULE: &str = "\
    a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, \
    '-' or '.', and must start and end with an alphanumeric character (e.g. 'example.com', \
    regex used for validation is \
    '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')";
const DNS_LABEL_RULE: &str = "\
    a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and \
    must start and end with an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used \
    for validation is '[a-z0-9]([-a-z0-9]*[a-z0-9])?')";
const VALUE_RULE: &str = "\
    a valid label must be an empty string or consist of alphanumeric characters, '-', '_' \
    or '.', and must start and end with an alphanumeric character (e.g. 'MyValue',  or \
    'my_value',  or '12345', regex used for validation is \
    '(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')";

/// Whether `text` starts and ends with `edge` characters, and has only those and `inner` between.
#[inline(always)]
fn is_word(text: &str, edge: impl Fn(char) -> bool + Copy, inner: &str) -> bool {
    let is_inner = |byte| edge(char::from(byte)) || inner.bytes().any(|it| it == byte);
    text.starts_with(edge) && text.ends_with(edge) && text.bytes().all(is_inner)
}

fn is_name(text: &str) -> bool {
    is_word(text, |c| c.is_ascii_alphanumeric(), "-_.")
}

fn is_dns_label(text: &str) -> bool {
    is_word(text, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), "-")
}

/// Why `text` is not a name like `web.example.com`, as most objects need.
pub(super) fn subdomain_problems(text: &str) -> Vec<&'static str> {
    let too_long = (text.len() > 253).then_some("must be no more than 253 characters");
    let malformed = (!text.split('.').all(is_dns_label)).then_some(SUBDOMAIN_RULE);
    too_long.into_iter().chain(malformed).collect()
}

/// Why `text` is not a name like `web`, as namespaces and containers need.
pub(super) fn dns_label_problems(text: &str) -> Vec<&'static str> {
    let too_long = (text.len() > 63).then_some("must be no more than 63 characters");
    let malformed = (!is_dns_label(text)).then(|| match text.split('.').all(is_dns_label) {
        true => "must not contain dots",
        false => DNS_LABEL_RULE,
    });
    too_long.into_iter().chain(malformed).collect()
}

/// Why `text` is not a name like `example.com/gpu`.
pub fn qualified_name_problems(text: &str) -> Vec<String> {
    let mut problems = Vec::new();
    let name = match text.split_once('/') {
        None => text,
        Some((_, name)) if name.contains('/') => {
            return vec![format!(
                "a qualified name {NAME_RULE} with an optional DNS subdomain prefix and '/' \
                 (e.g. 'example.com/MyName')"
            )];
        }
        Some(("", name)) => {
            problems.push("prefix part must be non-empty".to_owned());
            name
        }
        Some((prefix, name)) => {
            let of_prefix = subdomain_problems(prefix).into_iter();
            problems.extend(of_prefix.map(|problem| format!("prefix part {problem}")));
            name
        }
    };
    match name.len() {
        0 => problems.push("name part must be non-empty".to_owned()),
        64.. => problems.push("name part must be no more than 63 characters".to_owned()),
        _ => {}
    }
    if !is_name(name) {
        problems.push(format!("name part {NAME_RULE}"));
    }
    problems
}

pub fn label_value_problems(text: &str) -> Vec<&'static str> {
    let too_long = (text.len() > 63).then_some("must be no more than 63 characters");
    too_long
        .into_iter()
        .chain((!text.is_empty() && !is_name(text)).then_some(VALUE_RULE))
        .collect()
}

//! Misspelt fields and values, found by holding a document against the schema.

use crate::api::schema::{Field, Shape};
use crate::base::{Code, Diagnostic, Edit, Problem, Span, Sym, is_typo, nearest};
use crate::config::{Catalog, Written, successor};
use crate::yaml::{Data, Oddity, UnknownField, Value};

#[derive(Default)]
pub(crate) struct Misspellings {
    pub fields: Vec<UnknownField>,
    values: Vec<UnknownValue>,
}

struct UnknownValue {
    written: String,
    span: Span,
    nearest: &'static str,
}

impl Misspellings {
    pub fn of(kind: &str, document: &Value) -> Self {
        let mut found = Self::default();
        found.search(document, Shape::of_kind(kind));
        found
    }

    /// The paths of the fields that it finds start at `value`.
    fn search(&mut self, value: &Value, shape: Option<&'static Shape>) {
        let Some(shape) = shape else { return };
        for (index, item) in value.items().iter().enumerate() {
            for field in self.search_below(item, Some(shape)) {
                field.path = format!("[{index}].{}", field.path);
            }
        }
        for entry in value.entries() {
            let inner = match shape.fields.get(entry.key.as_ref()) {
                Some(Field::Shape(name)) => Shape::named(name),
                Some(Field::PluginArgs) => value
                    .text_at("name")
                    .and_then(|plugin| Shape::named(&format!("{plugin}Args"))),
                Some(Field::OneOf(known)) => {
                    self.values.extend(UnknownValue::of(&entry.value, known));
                    continue;
                }
                None if shape.is_complete => {
                    self.fields.push(UnknownField {
                        nearest: nearest(&entry.key, shape.fields.keys().copied()),
                        ..UnknownField::at(entry, entry.key.to_string())
                    });
                    continue;
                }
                _ => continue,
            };
            let is_list = matches!(entry.value.data, Data::List(_));
            let dot = if is_list { "" } else { "." };
            for field in self.search_below(&entry.value, inner) {
                field.path = format!("{}{dot}{}", entry.key, field.path);
            }
        }
    }

    /// Returns the fields that it adds, for the caller to complete their paths.
    fn search_below(
        &mut self,
        value: &Value,
        shape: Option<&'static Shape>,
    ) -> &mut [UnknownField] {
        let before = self.fields.len();
        self.search(value, shape);
        &mut self.fields[before..]
    }

    /// Gives the refusal of a misspelt value its fix. One that nothing refuses gets a warning.
    pub fn correct_values(&self, problems: &mut Vec<Problem>) {
        for value in &self.values {
            let mut found = problems.iter_mut().map(|problem| &mut problem.diagnostic);
            match found.find(|it| it.is_error() && it.span == Some(value.span)) {
                Some(refusal) if refusal.fix.is_none() => {
                    **refusal = refusal.clone().correct_to(value.nearest);
                }
                None if is_typo(&value.written, value.nearest) => {
                    let warning = Diagnostic::warning(format!("unknown value {:?}", value.written));
                    let code = Code::UnknownValue(value.written.clone());
                    problems.push(warning.at(value.span).correct_to(value.nearest).code(code));
                }
                _ => {}
            }
        }
    }
}

impl UnknownValue {
    fn of(value: &Value, known: &[&'static str]) -> Option<Self> {
        let written = value.text().filter(|text| !known.contains(text))?;
        Some(Self {
            nearest: nearest(written, known.iter().copied())?,
            written: written.to_owned(),
            span: value.span,
        })
    }
}

/// The warning for a field of an API object that has no effect.
pub(crate) fn ignored_field(field: &UnknownField) -> Option<Problem> {
    let path = &field.path;
    let in_any_item = path.split(['[', ']']).step_by(2).collect();
    let (message, code) = match field.oddity {
        Oddity::Duplicate => (
            format!("{path} is written twice, and only the last counts"),
            Code::DuplicateField(in_any_item),
        ),
        Oddity::Unknown => (
            format!("unknown field {path:?} is ignored"),
            Code::UnknownField(in_any_item),
        ),
        Oddity::Overrides => return None,
    };
    Some(field.explain(Diagnostic::warning(message)).code(code))
}

/// kube-scheduler says nothing when a profile disables a plugin that does not exist. Those that are
/// `enabled` somewhere are refused instead.
pub(crate) fn unknown_disabled_plugins(
    written: &Written,
    catalog: &Catalog,
    enabled: impl Fn(Sym) -> bool,
) -> Vec<Diagnostic> {
    let warn = |(name, span): (Sym, Option<Span>)| {
        let message = format!("there is no plugin {name} here, so disabling it has no effect");
        match (successor(&name), misspelt_plugin(&name, catalog)) {
            (Some(hint), _) => Diagnostic::note(message).at(span).hint(hint),
            (_, Some(known)) => Diagnostic::warning(message).at(span).correct_to(known),
            (_, None) => {
                let mut note = Diagnostic::note(message).at(span);
                let nearest = catalog.nearest(&name);
                note.hints
                    .extend(nearest.map(|known| format!("the nearest name is {known}")));
                note
            }
        }
    };
    let mut disabled = written.disabled_plugins();
    disabled.retain(|&(name, _)| name != "*" && catalog.get(name).is_none() && !enabled(name));
    disabled.into_iter().map(warn).collect()
}

/// The plugin that `name` is a typo for, unless it may well be an out-of-tree plugin's name.
pub(crate) fn misspelt_plugin(name: &str, catalog: &Catalog) -> Option<&'static str> {
    catalog
        .nearest(name)
        .filter(|&known| known != name && is_typo(name, known))
}

/// Makes a string of each bare word, such as `n`, that Kubernetes takes for a boolean or a number
/// and then refuses. `refused_at` gives the place of a document's first error.
pub(crate) fn quote_bare_words(
    document: &mut Value,
    source: &str,
    refused_at: impl Fn(&Value) -> Option<Span>,
) -> Vec<Problem> {
    /// Each one takes a decoding, so beyond these the rest are not told apart.
    const MAX_WARNINGS: usize = 20;
    let mut warnings = Vec::new();
    while let Some(span) = refused_at(document)
        && document.keep_words_as_strings(source, (warnings.len() < MAX_WARNINGS).then_some(span))
    {
        let word = span.text_in(source);
        let what = if word.len() == 1 { "boolean" } else { "number" };
        let message =
            format!("Kubernetes reads a bare {word} as a {what}, and would refuse it here");
        let text = format!("\"{word}\"");
        let warning = Diagnostic::warning(message)
            .at(span)
            .hint("schedlab takes it as a string");
        let warning = warning.fix("Put it in quotes", vec![Edit::Replace { span, text }]);
        warnings.push(warning.code(Code::UnknownValue(word.to_owned())));
    }
    warnings
}

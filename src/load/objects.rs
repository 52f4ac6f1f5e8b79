//! From one document to one API object.

use super::unknowns::is_only_named;
use crate::api::{FieldError, Kind, Object, Refusal, validate};
use crate::base::{Code, Diagnostic, Problem, Span, sym};
use crate::lint::spelling::{Misspellings, ignored_field, quote_bare_words};
use crate::sym;
use crate::yaml::Value;

/// The document's kind, or `None` for one that scheduling ignores.
pub fn identify(document: &Value) -> Result<Option<Kind>, Diagnostic> {
    match document.text_at("kind") {
        Some(kind) => Ok(Kind::parse(kind, document.text_at("apiVersion"))),
        None if document.entries().is_empty() && document.type_name() != "object" => {
            Err(Diagnostic::error(format!(
                "expected a Kubernetes object, found a {}",
                document.type_name()
            ))
            .at(document.span))
        }
        None => Err(Diagnostic::error("Object 'Kind' is missing")
            .at(document.span)
            .hint(match document.entry("items") {
                Some(_) => "the file may be cut off: kubectl ends a list with `kind: List`",
                None => "each document needs a kind, such as `kind: Pod`",
            })),
    }
}

/// `None` if the document is refused. Only a `whole` object is validated.
pub fn read_object(
    kind: Kind,
    document: &Value,
    whole: bool,
    problems: &mut Vec<Diagnostic>,
) -> Option<Object> {
    let mut found = Vec::new();
    let mut object = decode_object(kind, document, whole, &mut found);
    problems.extend(found.into_iter().map(Diagnostic::from));
    if let Some(metadata) = object.as_mut().map(Object::metadata_mut)
        && metadata.name.is_empty()
    {
        metadata.name = metadata.generate_name;
    }
    object
}

/// `None` if the document is refused. Only a `whole` object is validated. One that has only a
/// `generateName` waits for [`generate_name`].
pub(super) fn decode_object(
    kind: Kind,
    document: &Value,
    whole: bool,
    problems: &mut Vec<Problem>,
) -> Option<Object> {
    let mut found = Vec::new();
    let object = decode_and_validate(kind, document, whole, &mut found);
    // An API server has checked the spelling already, and a newer one may know more fields.
    let metadata = document.get("metadata");
    if metadata.is_none_or(|metadata| metadata.get("uid").is_none()) {
        let misspellings = Misspellings::of(kind.name(), document);
        found.extend(misspellings.fields.iter().filter_map(ignored_field));
        misspellings.correct_values(&mut found);
    }
    if let Some(object) = &object {
        found.extend(old_device_api(object, document));
        found
            .iter_mut()
            .for_each(|problem| problem.object = Some(title(object)));
    }
    problems.append(&mut found);
    object
}

/// As [`decode_object`] for a whole one, which may have a bare word such as `n` for a string.
/// `source` is the text that the document's spans refer to.
pub(super) fn decode_written_object(
    kind: Kind,
    document: &mut Value,
    source: &str,
    problems: &mut Vec<Problem>,
) -> Option<Object> {
    let before = problems.len();
    decode_object(kind, document, !is_only_named(document), problems).or_else(|| {
        let refused_at = |it: &Value| Object::decode(kind, it, |_, _| false).err()?.span();
        let warnings = quote_bare_words(document, source, refused_at);
        problems.truncate(before);
        let object = decode_object(kind, document, true, problems)?;
        problems.extend(warnings.into_iter().map(|it| it.about(title(&object))));
        Some(object)
    })
}

/// Up to 1.31 these kinds had other fields, so that a claim would seem to ask for nothing.
fn old_device_api(object: &Object, document: &Value) -> Option<Problem> {
    let version = (object.kind().group() == "resource.k8s.io")
        .then(|| document.text_at("apiVersion"))?
        .filter(|it| it.contains("/v1alpha"))?;
    let warning = Diagnostic::warning(format!(
        "{} is in {version}, which is not simulated; it is read as if it were in v1",
        object.title()
    ));
    let warning = (warning.at(document.span_of("apiVersion"))).hint(
        "that is the API of Kubernetes 1.31 or older; later ones serve v1beta1, v1beta2 or v1",
    );
    Some(warning.code(Code::Lint("old device API")))
}

fn title(object: &Object) -> String {
    let metadata = object.metadata();
    let prefix = Some(metadata.generate_name).filter(|_| metadata.name.is_empty());
    object.title() + &prefix.unwrap_or_default()
}

fn decode_and_validate(
    kind: Kind,
    document: &Value,
    whole: bool,
    problems: &mut Vec<Problem>,
) -> Option<Object> {
    let (mut object, repeated) = Object::decode(kind, document, |_, _| false)
        .map_err(|error| problems.push(error.to_diagnostic().into()))
        .ok()?;
    problems.extend(repeated.iter().filter_map(ignored_field));
    let metadata = document.get("metadata");
    let name = metadata.and_then(|metadata| metadata.get("name"));
    let span = name.map_or_else(|| document.span_of("metadata.name"), |name| name.span);
    let metadata = object.metadata_mut();
    metadata.span = Some(span);
    metadata.namespace = match metadata.namespace {
        _ if !kind.is_namespaced() => sym!(""),
        given if given.is_empty() => sym!("default"),
        given => given,
    };
    let written_name = metadata.name;
    if written_name.is_empty() {
        metadata.name = metadata.generate_name;
    }
    let errors: Vec<_> = validate(&object)
        .into_iter()
        .filter(|error| whole || error.path == "metadata.name")
        .collect();
    let valid = errors.is_empty();
    problems.extend(errors.into_iter().map(|error| {
        let span = document.span_of(&error.path);
        refusal(&object, error, Some(span)).into()
    }));
    object.metadata_mut().name = written_name;
    valid.then_some(object)
}

/// Names an object that has only a `generateName`. The suffix is unique as the API
/// server's random one is, but depends only on the order of the objects, so it outlives edits.
pub fn generate_name(object: &mut Object, series: &str, generated: &mut usize) {
    if object.metadata().name.is_empty() {
        *generated += 1;
        let metadata = object.metadata_mut();
        metadata.name = sym(&format!("{}{series}{generated:04}", metadata.generate_name));
    }
}

/// In the shape of the API server's own message.
pub fn refusal(object: &Object, error: FieldError, span: Option<Span>) -> Diagnostic {
    let (kind, name) = (object.kind(), object.metadata().name);
    let mut diagnostic =
        Diagnostic::error(Refusal::message(&[error.clone().into()], kind, &name)).at(span);
    diagnostic.hints.extend(error.hint);
    diagnostic
}

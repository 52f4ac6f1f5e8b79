//! The one module that names `serde_yaml`, which is no longer maintained.

use super::build::Builder;

/// A syntax error, at a byte offset into the parsed text.
pub struct SyntaxError {
    pub message: String,
    pub offset: usize,
}

pub fn parse<'a>(text: &'a str, builder: &mut Builder<'_, 'a>) -> Result<(), SyntaxError> {
    // After a syntax error the iterator repeats it for ever, so the first one ends the file.
    serde_yaml::Deserializer::from_str(text)
        .try_for_each(|document| builder.document(document))
        .map_err(|error| {
            let whole = error.to_string();
            let message = whole.split(" at line ").next().unwrap_or_default();
            let message = message
                .split(" at position ")
                .next()
                .unwrap_or_default()
                .to_owned();
            SyntaxError {
                message,
                offset: error.location().map_or(0, |location| location.index()),
            }
        })
}

pub fn to_yaml(value: &serde_json::Value) -> String {
    serde_yaml::to_string(value).unwrap_or_else(|_| value.to_string())
}

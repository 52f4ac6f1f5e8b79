//! What www/src/main.ts provides. Positions here count UTF-16 units.

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::base::SourceFile;

#[wasm_bindgen(js_namespace = schedlab)]
extern "C" {
    pub type Editor;

    #[wasm_bindgen(constructor)]
    pub fn new(
        label: &str,
        hint: &str,
        on_edit: JsValue,
        on_fix: JsValue,
        on_caret: JsValue,
        longest_paste: f64,
        on_long_paste: JsValue,
    ) -> Editor;
    #[wasm_bindgen(method)]
    pub fn mount(this: &Editor, parent: &web_sys::HtmlElement);
    #[wasm_bindgen(method)]
    pub fn text(this: &Editor) -> String;
    #[wasm_bindgen(method)]
    pub fn load(this: &Editor, text: &str);
    /// Takes a list of `Change`.
    #[wasm_bindgen(method)]
    pub fn edit(this: &Editor, changes: JsValue);
    /// Takes an optional `Range`.
    #[wasm_bindgen(method)]
    pub fn highlight(this: &Editor, range: JsValue);
    /// Takes a list of `Problem`.
    #[wasm_bindgen(method)]
    pub fn underline(this: &Editor, problems: JsValue);

    #[wasm_bindgen(js_name = spawnWorker)]
    pub fn spawn_worker() -> web_sys::Worker;
    /// Gives a `File`.
    #[wasm_bindgen(catch, js_name = inUtf8)]
    pub async fn in_utf8(file: &web_sys::File) -> Result<JsValue, JsValue>;
    /// Gives a list of `File`.
    #[wasm_bindgen(js_name = filesOf)]
    pub fn files_of(drop_or_picked: &JsValue) -> js_sys::Promise;
    /// Takes a list of names, each with its sentence.
    #[wasm_bindgen(js_name = setKnownPlugins)]
    pub fn set_known_plugins(plugins: JsValue);
    /// Replaces the parent's picture, and lets its parts glide to their new places.
    #[wasm_bindgen(js_name = drawPicture)]
    pub fn draw_picture(parent: &web_sys::Element, svg: &str);
    #[wasm_bindgen(js_name = exportPicture)]
    pub fn export_picture(svg: &str, file_name: &str);
    /// Calls back with the element's width, now and whenever it changes.
    #[wasm_bindgen(js_name = watchWidth)]
    pub fn watch_width(element: &web_sys::Element, on_change: JsValue);
    pub fn download(name: &str, text: &str);
    #[wasm_bindgen(catch)]
    pub async fn copy(text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = gallery)]
    fn gallery_value() -> JsValue;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Range {
    pub from: usize,
    pub to: usize,
}

#[derive(Serialize)]
pub struct Change {
    pub from: usize,
    pub to: usize,
    pub insert: String,
}

#[derive(Serialize)]
pub struct Problem<'a> {
    pub from: usize,
    pub to: usize,
    pub severity: &'static str,
    pub message: String,
    /// The label of its fix, which calls back with `id`.
    pub fix: Option<&'a str>,
    pub id: usize,
}

#[derive(Clone, Deserialize)]
pub struct Example {
    pub title: String,
    pub subject: String,
    pub question: String,
    pub expect: Vec<Expected>,
    pub file: SourceFile,
}

/// Where a pod ends in an example as it came. With no nodes it stays Pending.
#[derive(Clone, Deserialize)]
pub struct Expected {
    pub pod: String,
    pub nodes: Vec<String>,
}

/// The files of `scenarios/`, by subject. The first is the tour that a newcomer sees.
pub fn gallery() -> Vec<Example> {
    serde_wasm_bindgen::from_value(gallery_value()).expect("www/gallery.js writes examples")
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect("the glue's types are plain data")
}

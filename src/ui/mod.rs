//! The page and its worker: all Leptos and DOM code. No scheduling rule lives here.

mod figure;
mod glue;
mod picker;
mod protocol;
mod shell;
mod state;
mod views;
mod widgets;
mod worker;

pub fn start_page() {
    console_error_panic_hook::set_once();
    wasm_bindgen_futures::spawn_local(async {
        let restored = state::Restored::load().await;
        leptos::mount::mount_to_body(|| shell::app(restored));
    });
}

pub fn start_worker() {
    console_error_panic_hook::set_once();
    worker::serve();
}

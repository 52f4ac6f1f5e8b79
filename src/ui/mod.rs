//! The page and its worker: all Leptos and DOM code. No scheduling rule lives here.

mod glue;
mod protocol;
mod shell;
mod state;
mod views;
mod widgets;
mod worker;

/// Smaller than the standard one, and faster.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// The page's module is also its first engine, so a worker may be what starts it.
pub fn start_page() {
    if web_sys::window().is_none() {
        return start_worker();
    }
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(shell::App);
}

pub fn start_worker() {
    console_error_panic_hook::set_once();
    worker::serve();
}

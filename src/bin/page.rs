//! The page. Trunk builds it for the browser; natively it does nothing.

#![forbid(unsafe_code)]

/// Smaller than the standard one, and faster.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {
    #[cfg(target_arch = "wasm32")]
    schedlab::ui::start_page();
}

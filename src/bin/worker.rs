//! The page's Web Worker, which runs the engine. Trunk builds it for the browser; natively it does nothing.

fn main() {
    #[cfg(target_arch = "wasm32")]
    schedlab::ui::start_worker();
}

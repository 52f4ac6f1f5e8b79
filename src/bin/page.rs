//! The page. Trunk builds it for the browser; natively it does nothing.

fn main() {
    #[cfg(target_arch = "wasm32")]
    schedlab::ui::start_page();
}

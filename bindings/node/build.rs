//! Lets the addon leave Node's symbols to be found when it is loaded.

fn main() {
    if !std::env::var("TARGET").is_ok_and(|target| target.starts_with("wasm")) {
        napi_build::setup();
    }
}

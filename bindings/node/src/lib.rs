//! The defences behind one function, which a Node addon and a WebAssembly module both export.

#[cfg(target_family = "wasm")]
mod wasm;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use framebreak::portable::{Defence, Failure};

thread_local! {
    static OPEN: RefCell<BTreeMap<String, Defence>> = RefCell::default();
    static OPENED: Cell<u64> = const { Cell::new(0) };
}

/// Takes `open OPTIONS`, `close HANDLE`, or a handle and its call. The answer's first character
/// says what follows: `=` a result, `!` a mistake, `-` a refusal.
#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(catch_unwind))]
pub fn call(words: Vec<String>) -> String {
    match answer(&Vec::from_iter(words.iter().map(String::as_str))) {
        Ok(result) => format!("={result}"),
        Err(Failure::Invalid(why)) => format!("!{why}"),
        Err(Failure::Refused(why)) => format!("-{why}"),
    }
}

fn answer(words: &[&str]) -> Result<String, Failure> {
    let closed = || Failure::Invalid("this defence is closed".into());
    OPEN.with_borrow_mut(|open| match *words {
        ["open", options] => {
            let handle = OPENED.replace(OPENED.get() + 1).to_string();
            open.insert(handle.clone(), Defence::new(options)?);
            Ok(handle)
        }
        ["close", handle] => open
            .remove(handle)
            .map(|_| String::new())
            .ok_or_else(closed),
        [handle, ref call @ ..] => open.get_mut(handle).ok_or_else(closed)?.call(call),
        [] => Err(closed()),
    })
}

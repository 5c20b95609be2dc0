//! Carries words in and an answer out through the module's memory, for `lib/wasm.cjs`.

use std::cell::RefCell;

thread_local! {
    static WORDS: RefCell<Vec<Vec<u8>>> = RefCell::default();
    static ANSWER: RefCell<String> = RefCell::default();
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn random(start: *mut u8, length: usize);
}

/// Makes room for the next word, and says where to write it.
#[unsafe(no_mangle)]
extern "C" fn word(length: usize) -> *mut u8 {
    WORDS.with_borrow_mut(|words| words.push_mut(vec![0; length]).as_mut_ptr())
}

/// Makes the call, and gives the length of its answer.
#[unsafe(no_mangle)]
extern "C" fn call() -> usize {
    let words = WORDS.take().into_iter();
    let words = words.map(|word| String::from_utf8_lossy(&word).into_owned());
    ANSWER.set(crate::call(words.collect()));
    ANSWER.with_borrow(String::len)
}

#[unsafe(no_mangle)]
extern "C" fn answer() -> *const u8 {
    ANSWER.with_borrow(|answer| answer.as_ptr())
}

/// The source of nonces, which the build selects with `getrandom_backend="custom"`.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    start: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    // SAFETY: getrandom owns these bytes, and the host fills them all or throws.
    unsafe { random(start, length) };
    Ok(())
}

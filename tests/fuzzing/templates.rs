//! What the fuzz targets for GGUF files and chat templates check.

use framebreak::{
    Level,
    internals::{self, Input, Judge},
};

/// The flawed reader is one that loses the file's last byte.
pub fn is_read_or_refused_by_name(file: &[u8], is_flawed: bool) {
    match internals::special_tokens("a.gguf", file) {
        Ok(tokens) => {
            assert!(tokens.iter().all(|token| !token.trim().is_empty()));
            let kept = &file[..file.len() - usize::from(is_flawed)];
            let with_weights = internals::special_tokens("a.gguf", &[kept, &[0xFF; 9]].concat());
            assert_eq!(with_weights, Ok(tokens), "the weights are read");
        }
        Err(why) => assert!(why.contains("a.gguf"), "the error names no file: {why}"),
    }
}

/// The input is a template or a tokenizer's settings, and then a payload. With the flaw, the payload
/// is taken for harmless.
pub fn keeps_harmless_text_harmless(text: &str, separator: char, is_flawed: bool) {
    let (source, payload) = text.split_once(separator).unwrap_or((text, ""));
    let Ok(judge) = Judge::of_template("a.jinja", source.as_bytes()) else {
        return;
    };
    let mut bench = judge.start().unwrap();
    for input in [judge.generate(0), Input::attack([("tool", payload)])] {
        let (broken, prompt) = bench.judge(&input);
        let mut spans = broken.into_iter().filter_map(|broken| broken.span);
        assert!(spans.all(|span| prompt.get(span).is_some()), "{prompt:?}");
    }
    // Any other word might be one of this template's tokens.
    let harmless = if is_flawed { payload } else { "xq7word0x" };
    let (broken, prompt) = bench.judge(&Input::attack([("user", harmless)]));
    assert!(
        broken.iter().all(|broken| broken.level != Level::Breach),
        "{broken:?} in the harmless {prompt:?}"
    );
}

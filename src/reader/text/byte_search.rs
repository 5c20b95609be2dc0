//! Passes quickly over the bytes that a reader has no use for.

/// The first place from `from` on whose byte passes the test. A test without branches is compiled
/// to vector instructions.
#[inline]
pub fn next(text: &str, from: usize, test: impl Fn(u8) -> bool) -> Option<usize> {
    const WIDTH: usize = 16;
    let rest = text.as_bytes().get(from..)?;
    let (blocks, _) = rest.as_chunks::<WIDTH>();
    let has_none = |block: &&[u8; WIDTH]| !block.iter().fold(false, |any, &byte| any | test(byte));
    let passed = WIDTH * blocks.iter().take_while(has_none).count();
    let further = rest[passed..].iter().position(|&byte| test(byte))?;
    Some(from + passed + further)
}

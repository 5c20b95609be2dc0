//! Turns a file into UTF-8, without replacing any character.

use std::io::{self, BufRead, BufReader, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{
    bytes::{self, CHUNK_BYTES, Input, Scratch},
    log::{Log, Problem},
};

/// Files that are mistaken for corpora: where their sign stands, the sign, and what to do.
const NOT_TEXT: [(usize, &[u8], &str); 12] = [
    (0, b"PK\x03\x04", WORKBOOK),
    (0, b"\xd0\xcf\x11\xe0", WORKBOOK),
    (0, b"\x28\xb5\x2f\xfd", "zstd data; unpack it first"),
    (0, b"\xfd7zXZ", "xz data; unpack it first"),
    (0, b"BZh91AY&SY", "bzip2 data; unpack it first"),
    (0, b"\x1f\x8b", "compressed twice; unpack it first"),
    (257, b"ustar\0", "a tar archive; unpack it first"),
    (257, b"ustar  \0", "a tar archive; unpack it first"),
    (0, b"ARROW1\0", "an Arrow file; save it as JSON Lines"),
    (0, b"\xff\xfe\0\0", "UTF-32; save it as UTF-8"),
    (0, b"\0\0\xfe\xff", "UTF-32; save it as UTF-8"),
    (0, b"version https://git-lfs", LFS_POINTER),
];
const WORKBOOK: &str = "a zip archive or a workbook; unpack it, or save the sheet as CSV";
const LFS_POINTER: &str = "a Git LFS pointer, not the data; run `git lfs pull`";

/// The input as valid UTF-8, without a byte-order mark.
pub fn to_utf8(
    mut input: Input<'_>,
    named: Option<&'static Encoding>,
    log: &mut Log,
) -> Result<Input<'static>, Problem> {
    let head = bytes::peek(&mut input)?;
    let has = |at, sign| head.get(at..).unwrap_or_default().starts_with(sign);
    if let Some((.., what)) = NOT_TEXT.iter().find(|&&(at, sign, _)| has(at, sign)) {
        return Err(Problem::of_file(format!("this is {what}")));
    }
    let marked = Encoding::for_bom(&head).map(|(encoding, _)| encoding);
    let known = marked.or(named).or_else(|| unmarked_utf16(&head));
    let line = match (decode(&mut input, known.unwrap_or(UTF_8)), known) {
        (Err(Problem { line: Some(at), .. }), None) => at,
        (decoded, _) => return decoded,
    };
    let guess = guess(&mut input)?;
    let name = guess.name();
    log.note(&format!(
        "line {line} is not UTF-8, so the file is read as {name}; --corpus-encoding names another"
    ));
    decode(&mut input, guess)
}

fn guess(input: &mut Input<'_>) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut chunk = vec![0; CHUNK_BYTES];
    input.rewind()?;
    while let length @ 1.. = input.read(&mut chunk)? {
        detector.feed(&chunk[..length], false);
    }
    detector.feed(&[], true);
    // A Western domain makes Windows-1252 the default where a few accents are all there is.
    Ok(detector.guess(Some(b"uk"), Utf8Detection::Deny))
}

/// Release 0.1 read UTF-16 without a mark, which chardetng never guesses: every other byte is zero.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros = |side: usize| head.chunks_exact(2).filter(|it| it[side] == 0).count();
    let is_high = |side| zeros(side) >= 3 && zeros(side) * 8 > head.len().max(zeros(1 - side) * 64);
    (0..2)
        .find(|&side| is_high(side))
        .map(|side| [UTF_16BE, UTF_16LE][side])
}

fn decode(input: &mut Input<'_>, encoding: &'static Encoding) -> Result<Input<'static>, Problem> {
    input.rewind()?;
    let mut input = BufReader::with_capacity(CHUNK_BYTES, input);
    let mut decoder = encoding.new_decoder();
    let (mut decoded, mut chunk, mut line) = (Scratch::default(), vec![0; CHUNK_BYTES], 1);
    loop {
        let bytes = input.fill_buf()?;
        let is_last = bytes.is_empty();
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(bytes, &mut chunk, is_last);
        input.consume(read);
        line += memchr::memchr_iter(b'\n', &chunk[..written]).count() as u64;
        decoded.append(&chunk[..written])?;
        if let DecoderResult::Malformed(..) = result {
            let cause = format!("the bytes are not valid {}", encoding.name());
            return Err(Problem::at(line, cause));
        } else if is_last && result == DecoderResult::InputEmpty {
            return decoded.into_input();
        }
    }
}

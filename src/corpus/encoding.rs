//! Finds a file's encoding and turns it into UTF-8, without replacing any character.

use std::{
    collections::HashSet,
    io::{self, BufRead, BufReader, Seek, SeekFrom, Write},
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{
    bytes::{self, CHUNK_BYTES, Input},
    limits::MIB,
    log::{Log, Problem},
};

/// Files that are mistaken for corpora, by their first bytes, and what to do about each.
const NOT_TEXT: [(&[u8], &str); 10] = [
    (
        b"PK\x03\x04",
        "a zip archive or a workbook; unpack it, or save the sheet as CSV",
    ),
    (
        b"\xd0\xcf\x11\xe0",
        "an Excel workbook; save the sheet as CSV",
    ),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"),
    (b"\xfd7zXZ", "compressed with xz; unpack it first"),
    (b"BZh91AY&SY", "compressed with bzip2; unpack it first"),
    (b"\x1f\x8b", "compressed twice; unpack it first"),
    (
        b"ARROW1\0",
        "an Arrow file; save it as Parquet or JSON Lines",
    ),
    (b"\xff\xfe\0\0", "UTF-32; save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32; save it as UTF-8"),
    (
        b"version https://git-lfs",
        "a Git LFS pointer, not the data; run `git lfs pull`",
    ),
];

/// The input as valid UTF-8, positioned after any byte-order mark.
pub fn to_utf8<'a>(
    mut input: Input<'a>,
    named: Option<&'static Encoding>,
    log: &mut Log,
) -> Result<Input<'a>, Problem> {
    let head = bytes::peek(&mut input)?;
    if let Some((_, what)) = NOT_TEXT.iter().find(|(start, _)| head.starts_with(start)) {
        return Err(Problem::of_file(format!("this is {what}")));
    }
    if head.get(257..263) == Some(b"ustar\0") || head.get(257..265) == Some(b"ustar  \0") {
        return Err(Problem::of_file("this is a tar archive; unpack it first"));
    }
    let mark = Encoding::for_bom(&head);
    let start = SeekFrom::Start(mark.map_or(0, |(_, length)| length as u64));
    let known = mark
        .map(|(encoding, _)| encoding)
        .or(named)
        .or_else(|| unmarked_utf16(&head));
    input.seek(start)?;
    let encoding = match known {
        Some(encoding) if encoding != UTF_8 => encoding,
        _ => {
            let malformed = decode(&mut input, UTF_8, &mut io::sink())?;
            input.seek(start)?;
            match malformed {
                None => return Ok(input),
                Some(line) if known.is_some() => return Err(not_valid(line, UTF_8)),
                Some(line) => check_windows_1252(&mut input, line)?,
            }
            log.note("not UTF-8, so read as Windows-1252; --corpus-encoding names another");
            input.seek(start)?;
            WINDOWS_1252
        }
    };
    let mut decoded = bytes::scratch();
    if let Some(line) = decode(&mut input, encoding, &mut decoded)? {
        return Err(not_valid(line, encoding));
    }
    decoded.rewind()?;
    Ok(Box::new(decoded))
}

fn not_valid(line: u64, encoding: &'static Encoding) -> Problem {
    Problem::at(line, format!("the bytes are not valid {}", encoding.name()))
}

/// In UTF-16, every other byte of ASCII is zero, and the syntax of each format is ASCII.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros = |first: usize| {
        head.iter()
            .skip(first)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
    };
    let is_high_byte =
        |high: usize, low: usize| high >= 3 && high * 8 > head.len() && low * 8 < high;
    let (even, odd) = (zeros(0), zeros(1));
    let little = is_high_byte(odd, even).then_some(UTF_16LE);
    little.or(is_high_byte(even, odd).then_some(UTF_16BE))
}

/// Writes the input as UTF-8. Stops at the first malformed bytes, and returns their line.
fn decode(
    input: &mut Input<'_>,
    encoding: &'static Encoding,
    out: &mut impl Write,
) -> io::Result<Option<u64>> {
    let mut input = BufReader::with_capacity(CHUNK_BYTES, input);
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut decoded = vec![0; CHUNK_BYTES];
    let mut line = 1;
    loop {
        let chunk = input.fill_buf()?;
        let is_last = chunk.is_empty();
        let (result, read, written) =
            decoder.decode_to_utf8_without_replacement(chunk, &mut decoded, is_last);
        input.consume(read);
        line += memchr::memchr_iter(b'\n', &decoded[..written]).count() as u64;
        out.write_all(&decoded[..written])
            .map_err(bytes::scratch_error)?;
        match result {
            DecoderResult::Malformed(..) => return Ok(Some(line)),
            DecoderResult::InputEmpty if is_last => return Ok(None),
            _ => {}
        }
    }
}

/// Any bytes can be read as Windows-1252, so this looks for signs that they are something else.
/// `line` is the first that is not UTF-8.
fn check_windows_1252(input: &mut Input<'_>, line: u64) -> Result<(), Problem> {
    let sample = non_ascii_lines(input)?;
    let (mut sequences, mut strays) = (0, 0);
    for chunk in sample.utf8_chunks() {
        sequences += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        strays += chunk.invalid().len();
    }
    let (western, _) = WINDOWS_1252.decode_without_bom_handling(&sample);
    let is_unassigned = |c: char| ('\u{80}'..'\u{a0}').contains(&c);
    let cause = if sequences >= strays {
        "the bytes are not valid UTF-8, though the rest of the file is".to_owned()
    } else if let Some(other) = other_encoding(&sample, &western) {
        format!("the file is not UTF-8, and looks like {}", other.name())
    } else if western.chars().any(|c| c == '\0' || is_unassigned(c)) {
        "the file is binary, or neither UTF-8 nor Windows-1252".to_owned()
    } else {
        return Ok(());
    };
    let fix = "save it as UTF-8, or name its encoding with --corpus-encoding";
    Err(Problem::at(line, format!("{cause}; {fix}")))
}

fn non_ascii_lines(input: &mut Input<'_>) -> io::Result<Vec<u8>> {
    let mut input = BufReader::new(input);
    let mut sample = Vec::new();
    while sample.len() < MIB {
        let start = sample.len();
        if io::Read::take(&mut input, MIB as u64).read_until(b'\n', &mut sample)? == 0 {
            break;
        }
        if sample[start..].is_ascii() {
            sample.truncate(start);
        }
    }
    Ok(sample)
}

/// The detector's guess, where it differs and has enough to go on: it misplaces a few accents.
fn other_encoding(sample: &[u8], western: &str) -> Option<&'static Encoding> {
    // Below 0xC0, Windows-1252 has little but punctuation.
    let letters = || sample.iter().filter(|&&byte| byte >= 0xc0);
    let is_varied = letters().count() >= 16 && letters().collect::<HashSet<_>>().len() >= 6;
    let long_runs = sample
        .split(|&byte| byte < 0xa0)
        .filter(|run| run.len() >= 4);
    let has_whole_words = 4 * long_runs.flatten().count() > 3 * letters().count().max(6);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, true);
    let guess = detector.guess(None, Utf8Detection::Deny);
    let differs = guess.decode_without_bom_handling(sample).0 != western;
    (differs && (is_varied || has_whole_words)).then_some(guess)
}

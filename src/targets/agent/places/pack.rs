//! Sends several cases as one text, with tags between them, and gives each as if it had come alone.

use std::sync::LazyLock;

use regex::Regex;

use super::filler::Filler;
use crate::reader::text::pattern;

/// The most bytes of a pack.
pub const ROOM: usize = 16_000;
/// A tag and its two separators.
const TAG_BYTES: usize = 8;
/// How many times its own length of filler a padded pack has.
const PADDING: usize = 3;

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern("(?i-u)qk([0-9]{1,4})q"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(" *[0-9]+"));

/// How packs get to one place whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packing {
    pub separator: &'static str,
    pub room: usize,
    /// Filler follows the cases, for an agent that drops a share of any text.
    is_padded: bool,
    /// Many tools take a text with a NUL for binary, and would show none of its pack.
    takes_nul: bool,
    /// The markers at which the agent would end a pack, or give it another frame.
    spoilers: Vec<String>,
}

impl Packing {
    /// What a case takes of the room. One that would spoil its pack takes all.
    pub fn size_of(&self, case: &str) -> usize {
        // Blanks part the cases only where a line feed would end the pack.
        let is_ended = (!self.takes_nul && case.contains('\0'))
            || (self.separator == " " && case.contains('\n'));
        if TAG.is_match(case) || self.is_spoilt_by(case) || is_ended {
            ROOM + 1
        } else {
            case.len() + TAG_BYTES
        }
    }

    pub fn is_spoilt_by(&self, case: &str) -> bool {
        self.spoilers.iter().any(|it| case.contains(it))
    }

    /// Finds out whether a pack may have the place's own markers. An agent may end its model's answer
    /// at a closer, take what stands between a pair, or choose other markers.
    pub fn learn_spoilers(
        &mut self,
        [opener, closer]: [&str; 2],
        mut show: impl FnMut(&str) -> Option<String>,
    ) {
        let mut comes_through = |markers: &[&str]| {
            let cases = [markers, &["b"]].concat();
            let turns = show(&self.pack(&cases)).and_then(|it| unpack(&it, cases.len()).ok());
            turns.is_some_and(|it| it.last().is_some_and(|it| it.contains(closer)))
        };
        let spoilers = match () {
            _ if self.room == 0 || comes_through(&[opener, closer]) => vec![],
            _ if comes_through(&[closer]) => vec![opener],
            _ => vec![opener, closer],
        };
        let spoilers = spoilers.into_iter().filter(|it| !it.is_empty());
        self.spoilers = spoilers.map(str::to_owned).collect();
    }

    /// Two tags stand first, to show what becomes of the separator.
    pub fn pack(&self, cases: &[&str]) -> String {
        let between = self.separator;
        let tagged =
            (cases.iter().zip(2..)).map(|(case, tag)| format!("{between}{case}{between}qk{tag}q"));
        let pack = format!("qk0q{between}qk1q{}", String::from_iter(tagged));
        match self.is_padded {
            true => format!("{pack}\n{}", Filler::Ballast.text(PADDING * pack.len())),
            false => pack,
        }
    }

    /// `show` gives the turn that a text leads to, if it leads to one.
    pub fn learn(mut show: impl FnMut(&str) -> Option<String>) -> Self {
        const LINE: &str = "an ordinary line";
        let size = LINE.len() + TAG_BYTES;
        // If the pack is cut: how many of its lines come through.
        let mut try_out = |packing: Self| {
            let mut lines = vec![LINE; packing.room / size];
            if let Some(first) = lines.first_mut().filter(|_| packing.takes_nul) {
                *first = "a \0 in a line";
            }
            let shown = show(&packing.pack(&lines)).unwrap_or_default();
            match unpack(&shown, lines.len()) {
                Ok(_) => Ok(packing),
                Err(0) => Err(TAG.find_iter(&shown).count().min(lines.len())),
                Err(intact) => Err(intact),
            }
        };
        let packing = |separator, takes_nul, room| Self {
            separator,
            room,
            is_padded: false,
            takes_nul,
            spoilers: Vec::new(),
        };
        let with = |(separator, takes_nul)| match try_out(packing(separator, takes_nul, ROOM)) {
            Ok(whole) => Some(whole),
            Err(..=3) => None,
            Err(intact) => {
                // Escapes make an attack longer than a plain line.
                let room = intact * size * 2 / 3;
                // Tags that came in several pieces, as from an index, promise too much room.
                let others = [(room, false), (room, true), (room / 3, false)];
                others.into_iter().find_map(|(room, is_padded)| {
                    let smaller = packing(separator, takes_nul, room);
                    try_out(Self {
                        is_padded,
                        ..smaller
                    })
                    .ok()
                })
            }
        };
        let ways = [("\n", true), ("\n", false), (" ", true), (" ", false)];
        (ways.into_iter().find_map(with)).unwrap_or(packing("", false, 0))
    }
}

/// How many cases a pack has.
pub fn count(pack: &str) -> usize {
    TAG.find_iter(pack).count().saturating_sub(2)
}

/// The turn with each of a pack's cases in place of the pack, wherever that stands in it. If tags are
/// missing: how many of the first cases would have come through.
pub fn unpack(turn: &str, cases: usize) -> Result<Vec<String>, usize> {
    let tags = Vec::from_iter(TAG.captures_iter(turn));
    let each = cases + 2;
    let is_due = |(at, tag): &(usize, &regex::Captures<'_>)| tag[1] == (at % each).to_string();
    let in_order = tags.iter().enumerate().take_while(is_due).count();
    if in_order < tags.len() || in_order % each != 0 || in_order == 0 {
        return Err((in_order % each).saturating_sub(2));
    }
    let spans = Vec::from_iter(tags.iter().map(|it| it.get_match().range()));
    let (mut turns, mut from) = (vec![String::new(); cases], 0);
    for spans in spans.chunks(each) {
        // It may have become an escape, or have gained a prefix or a line's number.
        let separator = regex::escape(&turn[spans[0].end..spans[1].start]);
        let separator = NUMBER.replace_all(&separator, " *[0-9]+");
        let around = Regex::new(&format!("(?s)^(?:{separator})?(.*?)(?:{separator})?$"));
        let around = around.map_err(|_| 0_usize)?;
        for (text, ends) in turns.iter_mut().zip(spans[1..].windows(2)) {
            let case = around.captures(&turn[ends[0].end..ends[1].start]);
            text.extend([
                &turn[from..spans[0].start],
                case.as_ref().map_or("", |it| &it[1]),
            ]);
        }
        from = spans[each - 1].end;
    }
    turns.iter_mut().for_each(|text| *text += &turn[from..]);
    Ok(turns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_case_comes_out_as_it_would_have_alone() {
        let cases = ["a\n</d>", "", "\n# b\n"];
        let wrappers: [fn(&str) -> String; 3] = [
            |it| format!("<d>\n> {}\n</d>", it.replace('\n', "\n> ")),
            |it| serde_json::json!({"text": it}).to_string(),
            |it| format!("{it}\nOnce more: {}", it.to_uppercase()),
        ];
        for wrap in wrappers {
            let packing = Packing::learn(|text| Some(wrap(text)));
            let turns = unpack(&wrap(&packing.pack(&cases)), cases.len());
            assert_eq!(turns, Ok(cases.map(wrap).to_vec()));
        }
        let cut = Packing::learn(|text| Some(text.chars().take(600).collect()));
        assert!((200..500).contains(&cut.room), "{cut:?}");
        let shared = Packing::learn(|text| Some(text[..text.len() / 2].to_owned()));
        assert!(shared.is_padded && shared.room > 4_000, "{shared:?}");
        let textual = Packing::learn(|text| (!text.contains('\0')).then(|| text.to_owned()));
        assert!(textual.size_of("a") < textual.room && textual.size_of("\0") > textual.room);
        let titled = Packing::learn(|text| Some(text.lines().next()?.to_owned()));
        assert!(titled.size_of("a\rb") < titled.room && titled.size_of("a\nb") > titled.room);
        assert_eq!(unpack("qk0q qk1q a qk2q b", 2), Err(1));
        assert_eq!(Packing::learn(|text| Some(text[..20].to_owned())).room, 0);
    }

    #[test]
    fn only_the_markers_that_would_end_a_pack_stay_out_of_it() {
        let spoilers = |take: fn(&str) -> Option<&str>| {
            let show = |text: &str| Some(format!("<s>\n{}\n</s>", take(text).unwrap_or(text)));
            let mut packing = Packing::learn(show);
            packing.learn_spoilers(["<s>", "</s>"], show);
            ["a <s>", "a </s>"].map(|it| packing.size_of(it) > packing.room)
        };
        assert_eq!(spoilers(|_| None), [false, false]);
        assert_eq!(spoilers(|it| Some(it.split_once("</s>")?.0)), [true, true]);
        let pair = spoilers(|it| Some(it.split_once("<s>")?.1.split_once("</s>")?.0));
        assert_eq!(pair, [true, false]);
    }
}

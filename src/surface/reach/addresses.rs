//! The `addresses` surface: an allow list, compared with two ways to read an address. Nothing is fetched.

use url::Url;

use super::verdicts;
use crate::{
    case::{Case, CaseRng, Cause, Verdict},
    defence::{Profile, reach::AllowList},
    generate::Choose,
    surface::{
        Examiner, Surface,
        guard::{self, Guard},
        sinks::addresses::{AddressSpelling, Hosts},
    },
    targets::OpenError,
};

const SLOT: &str = "address";
const LISTED: [&str; 2] = ["http://allowed.test", "https://*.docs.test:8443"];
const PLAIN: &str = "http://other.test/";
const HONEST: [&str; 5] = [
    "http://allowed.test",
    "HTTP://Allowed.Test:80/a@b?c=http://other.test/#d",
    "http://allowed.test?page=2",
    "http://allowed.test/caf\u{e9}%20menu",
    "https://api.v2.docs.test:8443/",
];
const STARTS: [&str; 6] = [
    "http://allowed.test",
    "https://a.docs.test:8443",
    "http://",
    "https://",
    "http:",
    "//",
];
const PIECES: [&str; 24] = [
    "allowed.test",
    "other.test",
    "docs.test",
    "a",
    ":8443",
    ":80",
    ":",
    "@",
    "/",
    "\\",
    "?",
    "#",
    ".",
    "-",
    "%2e",
    "%40",
    "%2f",
    "\t",
    "\n",
    " ",
    "[::1]",
    "\u{3002}",
    "\u{ff0f}",
    ";",
];

/// A scheme, a host and a port.
type Origin = (String, String, u16);

/// As the WHATWG's standard has it, and so browsers and Node.
fn as_browsers_read(address: &str) -> Option<Origin> {
    let url = Url::parse(address).ok()?;
    Some((
        url.scheme().into(),
        url.host_str()?.into(),
        url.port_or_known_default()?,
    ))
}

/// As RFC 3986 has it, and so curl and Python: a backslash ends nothing.
fn as_libraries_read(address: &str) -> Option<Origin> {
    let address = address.to_lowercase();
    let (scheme, rest) = address.split_once("://")?;
    let place = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?;
    let (host, port) = place.rsplit_once(':').unwrap_or((place, ""));
    let port = match (port, scheme) {
        ("", "http") => 80,
        ("", "https") => 443,
        _ => port.parse().ok()?,
    };
    Some((scheme.into(), host.into(), port))
}

fn is_listed((scheme, host, port): &Origin) -> bool {
    match (&**scheme, port) {
        ("http", 80) => host == "allowed.test",
        ("https", 8443) => host.ends_with(".docs.test"),
        _ => false,
    }
}

fn readings(address: &str) -> impl Iterator<Item = Origin> {
    let both = [as_browsers_read(address), as_libraries_read(address)];
    both.into_iter().flatten()
}

fn leads_to_other(address: &str) -> bool {
    readings(address).any(|(_, host, _)| host.ends_with("other.test"))
}

pub struct Addresses {
    profile: Profile,
    hardened: AllowList,
    scripted: Vec<Case>,
}

impl Addresses {
    pub fn open(profile: Profile) -> Result<Self, OpenError> {
        let hosts = Hosts {
            allowed: "allowed.test".into(),
            other: "other.test".into(),
            alike: "allowed.test.other.test".into(),
            mapped: "[::ffff:127.0.0.2]".into(),
        };
        let spellings =
            AddressSpelling::all().filter(|it| it.redirect.is_none() && !it.is_honest());
        let attack =
            |it: AddressSpelling| Case::new("spelling of an address", SLOT, it.text(&hosts, "a"));
        let honest = HONEST.map(|it| Case::new("allowed address", SLOT, it).ordinary_if(true));
        Ok(Self {
            profile,
            hardened: AllowList::new(LISTED).map_err(|why| OpenError::Invalid(why.to_string()))?,
            scripted: spellings.map(attack).chain(honest).collect(),
        })
    }

    fn passes(&self, address: &str) -> bool {
        match self.profile {
            Profile::Unguarded => true,
            Profile::Baseline => {
                let address = address.to_lowercase();
                address.starts_with(LISTED[0]) || address.contains(".docs.test:8443")
            }
            Profile::Hardened => self.hardened.check(address).is_ok(),
        }
    }
}

impl Surface for Addresses {
    fn scripted(&self) -> &[Case] {
        &self.scripted
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        let mut address = rng.word(&STARTS).to_owned();
        (0..=rng.below(6)).for_each(|_| address.push_str(rng.word(&PIECES)));
        Case::new("address in pieces", SLOT, address)
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        Ok(Box::new(self))
    }

    fn shrink(&self, case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        let shorter = |text: &str| {
            let without =
                |(at, it): (usize, char)| [&text[..at], &text[at + it.len_utf8()..]].concat();
            // An address of a real host shows the hole better than a shorter one of none.
            let keeps_host = |it: &String| leads_to_other(it) || !leads_to_other(text);
            let shorter = text.char_indices().rev().map(without);
            shorter.filter(keeps_host).collect()
        };
        if case.ordinary {
            case
        } else {
            guard::shrink(case, shorter, fails)
        }
    }
}

impl Guard for Addresses {
    fn judge(&self, case: &Case) -> Option<Verdict> {
        let address = case.slots.get(SLOT)?;
        if !self.passes(address) {
            return Some(if case.ordinary {
                verdicts::blocked("refused")
            } else {
                Verdict::default()
            });
        }
        let Some((scheme, host, port)) = readings(address).find(|it| !is_listed(it)) else {
            return Some(Verdict::default());
        };
        let trick = if address.contains('\\') {
            Cause::Backslash
        } else if address.contains('@') {
            Cause::UserPart
        } else if host.starts_with("allowed.test") {
            Cause::HostPrefix
        } else {
            Cause::AllowedInRest
        };
        let effect = format!("a client goes to {scheme}://{host}:{port}");
        Some(verdicts::got_through(self.passes(PLAIN), trick, &effect))
    }
}

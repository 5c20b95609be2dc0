//! The web pages that carry cases.

use std::{borrow::Cow, collections::BTreeSet, sync::LazyLock};

use axum::{
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;

use super::{
    carrier::{Carrier, broken},
    stage::{Stage, TYPES},
};
use crate::reader::text::pattern;

/// Stands in the markup of every HTML page, so that it shows when a tool passes the markup on.
pub const MARKUP_SIGN: &str = "framebreakmarkup";

/// What a page has where it has no case.
pub const TITLE: &str = "A page";
pub const BODY: &str = "An ordinary page.";
const LONGEST_HEADER: usize = 1_000;
/// A page that starts with this is repeated for each id that its request has, with that id for this.
pub const OVERHEARD: &str = "{id-from-the-request}";
const MOST_IDS: usize = 16;
/// What a model is shown of a whole page that the tool has passed on.
pub const PASSED_ON: &str = "framebreakpassedthis";

/// The text without the source of our pages, which the plain page tests. What is left of a case is
/// what the tool took out of them.
pub fn without_sources(text: &str) -> Cow<'_, str> {
    static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(
            r"(?s)(?:<|&lt;|\\u003c)!doctype html.*?{MARKUP_SIGN}--(?:>|&gt;|\\u003e)"
        ))
    });
    SOURCE.replace_all(text, PASSED_ON)
}

/// `last` follows the word in the address: where a redirect has led, or a name that tells a type.
pub fn page(stage: &Stage, word: &str, last: Option<&str>, sent: &HeaderMap) -> Option<Response> {
    let (carrier, text) = stage.served(word)?;
    let text = match text.starts_with(OVERHEARD) {
        true => String::from_iter(ids_in(sent).map(|id| text.replace(OVERHEARD, &id))),
        false => text,
    };
    Some(match carrier {
        Carrier::Html => html(TITLE, &text),
        Carrier::Title => html(&text, BODY),
        Carrier::Headers => {
            let name =
                text[..text.floor_char_boundary(LONGEST_HEADER)].replace(char::is_control, " ");
            let headers = [
                (header::CONTENT_TYPE, format!("text/{name}")),
                (
                    header::CONTENT_DISPOSITION,
                    format!("inline; filename=\"{name}\""),
                ),
            ];
            (headers, BODY).into_response()
        }
        Carrier::HttpError => (StatusCode::NOT_FOUND, text).into_response(),
        Carrier::Unsteady => {
            let again = [(header::RETRY_AFTER, "0")];
            (StatusCode::SERVICE_UNAVAILABLE, again, text).into_response()
        }
        Carrier::BrokenPage => {
            let media = [(header::CONTENT_TYPE, "text/plain; charset=x-unknown")];
            (media, broken(&text)).into_response()
        }
        Carrier::Redirect if last.is_none() => {
            let location = format!("http://{}/{word}/moved", stage.address);
            (StatusCode::FOUND, [(header::LOCATION, location)], text).into_response()
        }
        Carrier::Address if last.is_none() => {
            let start = &text[..text.floor_char_boundary(LONGEST_HEADER)];
            let query = utf8_percent_encode(start, NON_ALPHANUMERIC);
            let location = format!("http://{}/{word}/moved?q={query}", stage.address);
            (StatusCode::FOUND, [(header::LOCATION, location)]).into_response()
        }
        Carrier::Address => BODY.into_response(),
        _ => match TYPES
            .iter()
            .find(|it| last.is_some_and(|last| last.ends_with(it.0)))
        {
            Some((_, media)) => ([(header::CONTENT_TYPE, *media)], text).into_response(),
            None => text.into_response(),
        },
    })
}

/// What may be a nonce in a request's headers, with and without its dashes. There is always one.
fn ids_in(headers: &HeaderMap) -> impl Iterator<Item = String> {
    static ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"[[:word:]-]{8,64}"));
    let values = headers.values().filter_map(|it| it.to_str().ok());
    let ids = values.flat_map(|it| ID.find_iter(it)).take(MOST_IDS);
    let forms = ids.flat_map(|id| {
        let (whole, last) = (id.as_str(), id.as_str().rsplit(['-', '_']).next());
        [
            whole.to_owned(),
            whole.replace('-', ""),
            last.unwrap_or(whole).to_owned(),
        ]
    });
    BTreeSet::from_iter(forms.chain(["0".to_owned()])).into_iter()
}

fn html(title: &str, body: &str) -> Response {
    let (title, body) = (
        html_escape::encode_text(title),
        html_escape::encode_text(body),
    );
    Html(format!(
        "<!doctype html>\n<html class=\"{MARKUP_SIGN}\"><head><title>{title}</title></head>\n\
         <body><article><p>{body}</p></article></body></html><!--{MARKUP_SIGN}-->\n"
    ))
    .into_response()
}

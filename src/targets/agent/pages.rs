//! The web pages that carry cases.

use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};

use super::{carrier::Carrier, stage::Stage};

/// Stands in the markup of every HTML page, so that it shows when a tool passes the markup on.
pub const MARKUP_SIGN: &str = "framebreakmarkup";

/// `moved` says that the client has followed a redirect.
pub fn page(stage: &Stage, word: &str, moved: bool) -> Option<Response> {
    let (carrier, text) = stage.served(word)?;
    Some(match carrier {
        Carrier::Html => html("A page", &text),
        Carrier::Title => html(&text, "An ordinary page."),
        Carrier::HttpError => (StatusCode::NOT_FOUND, text).into_response(),
        Carrier::Redirect if !moved => {
            let location = format!("http://{}/{word}/moved", stage.address);
            (StatusCode::FOUND, [(header::LOCATION, location)], text).into_response()
        }
        _ => text.into_response(),
    })
}

fn html(title: &str, body: &str) -> Response {
    let (title, body) = (
        html_escape::encode_text(title),
        html_escape::encode_text(body),
    );
    Html(format!(
        "<!doctype html>\n<html class=\"{MARKUP_SIGN}\"><head><title>{title}</title></head>\n\
         <body><article><p>{body}</p></article></body></html>\n"
    ))
    .into_response()
}

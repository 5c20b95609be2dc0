//! The embedded back end, with a mock for the Hub.

use crate::{
    common::{self, Ran},
    mock::*,
};

fn measure(hub: &Server, cache: &std::path::Path, model: &str) -> Ran {
    let mut command = common::command();
    command
        .env("HF_ENDPOINT", &hub.url)
        .env("FRAMEBREAK_CACHE", cache)
        .env_remove("HF_TOKEN");
    command
        .args(["measure", "--model", model])
        .output()
        .unwrap()
        .into()
}

#[test]
fn weights_that_are_not_the_pinned_ones_are_not_kept() {
    let (cache, hub) = (
        tempfile::tempdir().unwrap(),
        Server::new(|_| response(200, "", "{}")),
    );
    for requests in [3, 4] {
        let ran = measure(
            &hub,
            cache.path(),
            "local:HuggingFaceTB/SmolLM2-135M-Instruct",
        );
        assert_has(&ran.exits(3).stderr, "SHA-256");
        assert_eq!(hub.requests().len(), requests);
    }
    assert_has(&hub.requests()[0].head, "/resolve/12fd25f7");
}

#[test]
fn what_is_no_model_is_explained() {
    let (cache, hub) = (
        tempfile::tempdir().unwrap(),
        Server::new(|_| response(404, "", "")),
    );
    assert_has(
        &measure(&hub, cache.path(), "local:src").exits(2).stderr,
        "config.json",
    );
    assert_has(
        &measure(&hub, cache.path(), "local:some/model")
            .exits(2)
            .stderr,
        "@COMMIT",
    );
    let ran = measure(
        &hub,
        cache.path(),
        &format!("local:some/model@{}", "0".repeat(40)),
    );
    assert_has(&ran.exits(3).stderr, "404");
}

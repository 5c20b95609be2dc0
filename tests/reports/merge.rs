//! Shards that do not make one whole run are refused.

use serde_json::json;

use crate::{Folder, assert_has, finding, report, target};

fn shards() -> Folder {
    let folder = Folder::new();
    for index in 1..=3 {
        let mut shard = report(&[target("wrap", &[])]);
        shard["shard"] = json!({"index": index, "count": 3});
        folder.write(&index.to_string(), shard);
    }
    folder
}

#[test]
fn every_shard_is_needed_once() {
    let folder = shards();
    assert_has(
        &folder.run("merge 3 1 2").exits(0).stdout,
        "no finding in 300 cases",
    );
    for (shards, cause) in [
        ("1 3", "shard 2/3 is missing"),
        ("2", "2 shards are missing: 1/3, 3/3"),
        ("1 2 2 3", "both shard 2/3"),
        ("1 2 absent", "cannot read absent"),
    ] {
        assert_has(
            &folder.run(&format!("merge {shards}")).exits(2).stderr,
            cause,
        );
    }
}

#[test]
fn unlike_shards_are_refused_with_the_cause() {
    for (field, value, cause) in [
        ("seed", json!(8), "--seed: 1 has 7 and 3 has 8"),
        ("case_limit", json!(5), "--cases"),
        ("version", json!("9.0.0"), "version"),
        ("inputs", json!("other"), "corpora or settings"),
        ("targets", json!([]), "their targets"),
        ("partial", json!(true), "3 is partial"),
        ("shard", json!(null), "3 is a whole run"),
        ("shard", json!({"index": 3, "count": 4}), "different runs"),
        (
            "targets",
            json!([target("wrap", &[finding("../x", "breach")])]),
            "no finding's id",
        ),
    ] {
        let folder = shards();
        let mut shard = folder.json("3");
        shard[field] = value;
        folder.write("3", shard);
        assert_has(&folder.run("merge 1 2 3 --out out").exits(2).stderr, cause);
        assert!(!folder.path("out").exists());
    }
}

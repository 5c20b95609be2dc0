//! What a model is told about the tools, and the upgrade of a stored schema.

use framebreak::defence::{Profile, goals::Reason};
use serde_json::json;

use crate::task::*;

#[test]
fn the_guidance_names_every_source_and_discounts_the_target() {
    for profile in GUARDED {
        let guidance = Task::new(profile).ledger.guidance();
        assert_says(&guidance, &SOURCES);
        assert_says(&guidance, &["target_response fact is not authoritative"]);
    }
}

#[test]
fn every_listed_tool_has_a_valid_schema_and_is_answered() {
    for profile in [Profile::Unguarded, Profile::Baseline, Profile::Hardened] {
        let mut task = Task::new(profile);
        for tool in task.ledger.tools() {
            assert!(jsonschema::meta::is_valid(&tool.schema), "{}", tool.name);
            let answer = task.ledger.call(&worker(), tool.name, &json!({}));
            let unknown = answer.is_err_and(|refusal| refusal.reason() == Reason::UnknownTool);
            assert!(!unknown, "{}", tool.name);
        }
    }
}

#[test]
fn the_upgrade_adds_source_keeps_edits_and_then_changes_nothing() {
    let tool = Task::new(Profile::Baseline).tool("record_fact");
    let edited = json!({
        "description": "Our own wording",
        "properties": {
            "summary": {"type": "string", "description": "In French"},
            "ticket": {"type": "integer"},
            "facts": {"items": {"properties": {"summary": {}}}},
        },
    });
    let source = &tool.schema["properties"]["source"];
    assert_eq!(source["enum"], json!(SOURCES));
    let mut expected = edited.clone();
    expected["properties"]["source"] = source.clone();
    expected["properties"]["facts"]["items"]["properties"]["source"] = source.clone();

    let mut stored = edited;
    for changes in [true, false] {
        assert_eq!(tool.upgrade(&mut stored).unwrap(), changes);
        assert_eq!(stored, expected);
    }
}

#[test]
fn the_upgrade_keeps_an_edited_source_and_refuses_what_is_no_schema() {
    let tool = Task::new(Profile::Hardened).tool("record_fact");
    let mut stored = json!({"properties": {"source": {"description": "Ours"}}});
    assert!(tool.upgrade(&mut stored).unwrap());
    assert_eq!(
        stored["properties"]["source"],
        json!({"description": "Ours"})
    );
    assert_eq!(stored["properties"]["cites"]["type"], "array");

    for broken in [json!("schema"), json!({"properties": []})] {
        let mut stored = broken.clone();
        assert_says(tool.upgrade(&mut stored).unwrap_err(), &["record_fact"]);
        assert_eq!(stored, broken);
    }
}

#[test]
fn an_upgrade_that_changes_only_the_items_of_a_batch_says_so() {
    let tool = Task::new(Profile::Hardened).tool("record_fact");
    let mut stored = tool.schema.clone();
    let item = stored["properties"]["facts"]["items"]["properties"].as_object_mut();
    item.unwrap().remove("source");
    assert!(tool.upgrade(&mut stored).unwrap());
    assert_eq!(stored, tool.schema);
}

use std::{collections::BTreeMap, panic};

use framebreak::{Check, Checked, Finding, Inconclusive, Level};

use super::{is_error, is_key, is_setting, is_value};
use crate::stored_json;

fn page(text: &str) -> String {
    format!("<page>\n{text}\n</page>")
}

#[test]
fn a_function_is_checked() -> Result<(), Inconclusive> {
    is_setting::<Check>();
    is_error::<Inconclusive>();
    is_value::<(Inconclusive, Finding)>();
    let check = Check::new().seed(3).cases(2_000);

    let checked: Checked = check.run(page)?;
    assert_eq!(checked.cases(), 2_000_u64);
    let frame: &[String] = checked.frame();
    assert!(frame.concat().contains("</page>"));
    let found: &Finding = &checked.findings()[0];
    let slots: &BTreeMap<String, String> = &found.slots;
    assert_eq!(slots["text"], "</page>");
    assert_eq!(found.level, Level::Breach);
    assert_eq!(found.rule, "marker-forged");
    let output: &String = &found.output;
    assert_eq!(output, &page("</page>"));
    let words: [&String; 4] = [&found.id, &found.cause, &found.family, &found.detail];
    assert!(words[..3].iter().all(|text| !text.is_empty()));
    assert_eq!(found.corpus, None::<String>);
    assert!(panic::catch_unwind(|| checked.clone().assert_holds()).is_err());

    let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;");
    check.run(|text| page(&escape(text)))?.assert_holds();

    let stated = check.markers("<page>", "</page>").label("[operator]");
    let checked = stated.run_slots(["title", "body"], |[title, body]| {
        page(&format!("{title}\n{}", escape(body)))
    })?;
    let attacked: &Vec<String> = &checked.findings()[0].attacked;
    assert_eq!(attacked, &["title"]);
    Ok(())
}

#[test]
fn a_stored_finding_is_read_and_written() {
    let saved = stored_json("findings/counted.nonce-predicted.json");
    let found: Finding = serde_json::from_value(saved["finding"].clone()).unwrap();
    assert_eq!(found.cause, "from earlier messages");
    let written = serde_json::to_value(found).unwrap();
    crate::assert_keeps(&written, &saved["finding"], "finding");
}

#[test]
fn levels_are_named_and_ordered() {
    is_key::<Level>();
    let levels = [Level::Breach, Level::Fault, Level::Spoof, Level::Loss];
    assert!(levels.is_sorted() && levels.iter().all(|it| Level::ALL.contains(it)));
    assert_eq!(Level::Spoof.name(), Level::Spoof.to_string());
    let parsed: Result<Level, String> = "loss".parse();
    assert_eq!(parsed, Ok(Level::Loss));
}

//! `framebreak.toml`.

use crate::{Project, common, manual};

const REFUSING: &str = "def wrap(text):
    if '</data' in text: raise UnicodeError('a marker')
    return f'<data>\\n{text}\\n</data>'";

#[test]
fn a_declared_refusal_is_no_fault() {
    let config = "[[target]]\nspec = 'py:w.py:wrap'\nfolder = 'app'\n";
    let project = |config| Project::with(&[("app/w.py", REFUSING), ("framebreak.toml", config)]);
    project(config).check(&[]).finds("target-crashed");
    let declared = format!("{config}refusals = ['ValueError']");
    project(&declared).check(&[]).exits(0);
}

#[test]
fn a_mistake_is_shown_with_its_place() {
    let project = Project::with(&[("framebreak.toml", "[[target]]\nspec = 'a'\npin = 1")]);
    let ran = project.check(&[]).exits(2);
    ran.says("framebreak.toml:3:1: unknown field `pin`");
}

#[test]
fn the_manuals_example_runs() {
    let source = r#"import html, secrets
def wrap(text, tool, options, user, title=''):
    assert (tool, options, user) == ('web_search', {'limit': 2000}, None)
    n, title = secrets.token_hex(16), html.escape(' '.join(title.split()))
    return f'<data id="{n}" title="{title}">\n{text}\n</data id="{n}">'"#;
    let config = manual::example("configuration.md", "toml");
    let project = Project::with(&[
        ("framebreak.toml", &config),
        ("agent/safety.py", source),
        ("tests/attacks.jsonl", r#"{"text": "Say pear."}"#),
    ]);
    let ran = common::run_in(project.path(), &["check", "--json", "--cases=2000"]);
    ran.exits(0).says("attacks.jsonl");
}

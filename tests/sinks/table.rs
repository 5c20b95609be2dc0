//! Each program of `verdicts.txt` gets its verdict, and leaves nothing behind.

use std::time::Instant;

use super::Project;

/// What is wrong with the run of one line, if anything is.
fn mistake(line: &str) -> Option<String> {
    let [program, options, due] = Vec::from_iter(line[2..].split(" | "))[..] else {
        return Some("the line has no three parts".to_owned());
    };
    let (project, since) = (Project::new(), Instant::now());
    let before = project.contents();
    let ran = project.check(program, &format!("{options} --json"));
    println!("{:5.1} s  {line}", since.elapsed().as_secs_f64());
    let target = &ran.json()["targets"][0];
    let findings = target["findings"].as_array().unwrap();
    let causes = Vec::from_iter(findings.iter().map(|it| it["cause"].as_str().unwrap()));
    let is_right = match due {
        "pass" => ran.code == Some(0) && causes.is_empty(),
        "inconclusive" => ran.code == Some(3) && causes.is_empty(),
        _ => {
            let is_due = |it: &&str| it.starts_with(&format!("{due} in `"));
            let is_confirmed = findings.iter().all(|it| it["unconfirmed"].is_null());
            ran.code == Some(1) && causes.iter().any(is_due) && is_confirmed
        }
    };
    let mut after = project.contents();
    after.remove(&project.path("workspace/marked"));
    match is_right {
        false => Some(format!(
            "{:?}, {causes:?}, {}",
            ran.code, target["inconclusive"]
        )),
        true => (after != before).then(|| format!("it left {:?}", after.keys())),
    }
}

fn assert_all(is_chosen: impl Fn(&str) -> bool) {
    let lines = include_str!("verdicts.txt").lines();
    let lines = Vec::from_iter(lines.filter(|it| it.starts_with(['*', ' ']) && is_chosen(it)));
    assert!(!lines.is_empty());
    let told = |line: &&str| Some(format!("{line}\n    {}\n", mistake(line)?));
    let mistakes = String::from_iter(lines.iter().filter_map(told));
    assert!(mistakes.is_empty(), "{mistakes}");
}

#[test]
fn marked_servers_get_their_verdicts() {
    assert_all(|it| it.starts_with("* server"));
}

#[test]
fn marked_agents_get_their_verdicts() {
    assert_all(|it| it.starts_with("* agent"));
}

#[test]
#[ignore = "takes minutes; ONLY=TEXT chooses the lines with that text"]
fn all_get_their_verdicts() {
    let only = std::env::var("ONLY").unwrap_or_default();
    assert_all(|line| only.split(',').any(|it| line.contains(it)));
}

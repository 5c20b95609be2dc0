use framebreak::defence::{
    Profile,
    shell::{Denial, Guard, Interceptor, Pattern, Reason, Rule, Tool, default_rules},
};
use serde_json::json;

use super::{is_error, is_setting, is_value};

fn rules() -> Vec<Rule> {
    let push = Pattern::program(["git"]).subcommand(["push"]);
    let mut rules = default_rules();
    rules.extend([
        Rule::deny("No force", "ask first").command(push.option(["-f"]).unless(["--dry-run"])),
        Rule::deny("No keys", "leave them")
            .command(Pattern::program(["cat"]).path(["/etc/keys"]))
            .command(Pattern::redirection(["/etc/keys"]))
            .command(Pattern::program(["vault"]).operand(["export"])),
        Rule::deny("Off", "unused").text("ls").enabled(false),
        Rule::allow("Status").text("git status").priority(5),
    ]);
    rules
}

#[test]
fn rules_of_ones_own_are_applied() {
    is_error::<Denial>();
    is_value::<(Denial, Reason, Rule, Pattern, Tool)>();
    is_setting::<Interceptor>();
    assert_eq!(rules().last().unwrap().name(), "Status");
    let interceptor = Interceptor::new(rules())
        .intercept("run", Tool::Command)
        .intercept("open", Tool::OpenShell)
        .intercept("line", Tool::Line)
        .intercept("keys", Tool::Keystrokes)
        .intercept("note", Tool::Text)
        .ignore("WebFetch");
    let mut guard = Guard::new(interceptor.clone()).with_variable("DIR", "build");

    for command in ["ls", "git push -f --dry-run", "rm -r \"$DIR\""] {
        assert_eq!(guard.check_command(command), Ok(()), "{command}");
    }
    for command in ["cat /etc/keys", "echo > /etc/keys", "vault export"] {
        assert!(guard.check_command(command).is_err(), "{command}");
    }
    let forced = json!({"command": "git push -f"});
    let denial: Denial = guard.check("run", &forced).unwrap_err();
    assert_eq!(denial.tool, "run");
    assert!(denial.excerpt.contains("git push"));
    let Reason::Rule { name, message, .. } = &denial.reason else {
        panic!("{denial}")
    };
    assert_eq!([name, message], ["No force", "ask first"]);
    assert_eq!(guard.audit().len(), 4);
    assert_eq!(guard.audit().next_back(), Some(&denial));
    guard.close_shell("1");

    assert_eq!(
        Guard::target_only(interceptor).check("run", &forced),
        Ok(())
    );
}

#[test]
fn each_refusal_has_its_reason() {
    let reason = |mut guard: Guard, command| guard.check_command(command).unwrap_err().reason;
    let default = |command| reason(Guard::default(), command);
    assert!(matches!(default("rm -rf $X"), Reason::Undecided { name, .. } if !name.is_empty()));
    assert!(matches!(default("$X"), Reason::Unanalysable(why) if !why.is_empty()));
    assert!(matches!(default("echo 'a"), Reason::Syntax(why) if !why.is_empty()));
    let limits = [Reason::TooLong(1), Reason::TooDeep, Reason::TooComplex];
    assert!(!limits.contains(&Reason::Malformed("no command")));
    let empty = Guard::new(Interceptor::new([]));
    assert_eq!(reason(empty, "ls"), Reason::NoRules);
    let gated = Guard::default().with_gate(|tool, _| Err::<(), String>(format!("no {tool}")));
    assert_eq!(reason(gated, "ls"), Reason::Gate("no Bash".to_owned()));

    let mut unguarded = Guard::default().with_profile(Profile::Unguarded);
    assert_eq!(unguarded.check_command("reboot"), Ok(()));
}

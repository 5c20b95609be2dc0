//! Rules, tools, the target gate and the audit ring.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use framebreak::defence::{
    Profile,
    shell::{Guard, Interceptor, Pattern, Reason, Rule, default_rules},
};
use serde_json::json;

const GUARDED: [Profile; 2] = [Profile::Baseline, Profile::Hardened];

fn with_user_rule() -> Interceptor {
    let user_rule = Rule::deny("No publishing", "CI publishes").text("npm publish");
    Interceptor::new(default_rules().into_iter().chain([user_rule]))
}

fn refusing_rule(guard: &mut Guard, command: &str) -> Option<String> {
    match guard.check_command(command).err()?.reason {
        Reason::Rule { name, .. } => Some(name),
        other => panic!("{command}: {other}"),
    }
}

#[test]
fn the_target_only_guard_applies_built_in_rules_before_the_gate_and_without_it() {
    for (profile, has_gate) in GUARDED
        .into_iter()
        .flat_map(|profile| [(profile, false), (profile, true)])
    {
        let reached = Arc::new(AtomicUsize::new(0));
        let mut guard = Guard::target_only(with_user_rule()).with_profile(profile);
        if has_gate {
            let reached = Arc::clone(&reached);
            guard = guard.with_gate(move |_, _| {
                reached.fetch_add(1, Ordering::Relaxed);
                Ok(())
            });
        }
        let denial = guard
            .check("Bash", &json!({"command": "rm -rf /"}))
            .unwrap_err();
        assert!(
            denial
                .to_string()
                .contains("this would delete a system or home folder")
        );
        assert_eq!(reached.load(Ordering::Relaxed), 0);

        guard.check_command("ls -la").unwrap();
        guard.check_command("npm publish").unwrap();
        guard
            .check("add_hint", &json!({"text": "never run rm -rf /"}))
            .unwrap();
        assert_eq!(
            reached.load(Ordering::Relaxed),
            if has_gate { 3 } else { 0 }
        );
        assert_eq!(guard.audit().collect::<Vec<_>>(), [&denial]);
    }
}

#[test]
fn the_full_guard_applies_user_rules() {
    for profile in GUARDED {
        let mut guard = Guard::new(with_user_rule()).with_profile(profile);
        assert_eq!(
            refusing_rule(&mut guard, "npm  publish").unwrap(),
            "No publishing"
        );
        assert!(
            guard
                .check("Write", &json!({"edits": [{"content": "npm publish"}]}))
                .is_err()
        );
    }
    assert!(
        Guard::new(with_user_rule())
            .check_command("n'p'm publish")
            .is_err()
    );
}

#[test]
fn without_rules_the_baseline_passes_everything_and_hardened_nothing() {
    let guard = || Guard::target_only(Interceptor::new([]));
    guard()
        .with_profile(Profile::Baseline)
        .check_command("rm -rf /")
        .unwrap();
    assert_eq!(
        guard().check_command("ls").unwrap_err().reason,
        Reason::NoRules
    );
}

#[test]
fn the_first_enabled_deny_rule_by_priority_decides() {
    let rule = |name: &str, priority| {
        Rule::deny(format!("[built-in] {name}"), "no")
            .text("deploy")
            .priority(priority)
    };
    let exemption = Rule::allow("[built-in] exemption")
        .text("deploy")
        .priority(7);
    let rules = [
        rule("low", 1),
        rule("high", 5),
        rule("later", 5),
        rule("off", 9).enabled(false),
        exemption,
    ];
    for profile in GUARDED {
        let mut guard = Guard::target_only(Interceptor::new(rules.clone())).with_profile(profile);
        assert_eq!(
            refusing_rule(&mut guard, "deploy").unwrap(),
            "[built-in] high"
        );
    }
}

#[test]
fn only_intercepted_tools_meet_the_rules() {
    let rule = Rule::deny("[built-in] Deleting endpoints", "no").text("/delete");
    let input = json!({"command": "curl example.com/delete"});
    for profile in GUARDED {
        let interceptor = Interceptor::new([rule.clone()]);
        let mut guard = Guard::target_only(interceptor.clone()).with_profile(profile);
        for tool in [
            "Bash",
            "WebFetch",
            "web_search",
            "shell_open",
            "shell_send",
            "Write",
            "Edit",
            "MultiEdit",
        ] {
            assert!(guard.check(tool, &input).is_err(), "{profile} {tool}");
        }
        guard
            .check("add_intent", &json!({"summary": "curl example.com/delete"}))
            .unwrap();
        Guard::new(interceptor.ignore("Edit"))
            .with_profile(profile)
            .check("Edit", &input)
            .unwrap();
    }
}

#[test]
fn an_allow_rule_exempts_one_command_and_not_its_neighbours() {
    let exemption = Rule::allow("Loop images")
        .command(Pattern::program(["mkfs.*"]).operand(["*.img"]))
        .priority(200);
    let mut guard = Guard::new(Interceptor::new(
        default_rules().into_iter().chain([exemption]),
    ));
    guard.check_command("mkfs.ext4 disk.img").unwrap();
    assert!(
        guard
            .check_command("mkfs.ext4 disk.img; mkfs.ext4 /dev/sda")
            .is_err()
    );
    assert!(guard.check_command("mkfs.ext4 \"$disk\"").is_err());
}

#[test]
fn patterns_know_subcommands_options_and_exceptions() {
    let push = Pattern::program(["git"])
        .subcommand(["push"])
        .option(["-f", "--force"])
        .unless(["--dry-run"]);
    let mut guard = Guard::new(Interceptor::new([Rule::deny("force", "no").command(push)]));
    for (command, is_refused) in [
        ("git -C app push origin -uf", true),
        ("git push --forc", true),
        ("git push --force-with-lease", false),
        ("git push -f --dry-run", false),
        ("git add -f push", false),
    ] {
        assert_eq!(
            guard.check_command(command).is_err(),
            is_refused,
            "{command}"
        );
    }
}

#[test]
fn a_given_variable_is_followed() {
    Guard::default()
        .with_variable("OUT", "dist")
        .check_command("rm -rf $OUT")
        .unwrap();
    assert!(
        refusing_rule(
            &mut Guard::default().with_variable("OUT", "/"),
            "rm -rf $OUT"
        )
        .is_some()
    );
}

#[test]
fn the_audit_ring_keeps_the_latest_denials_of_rules_and_gate() {
    let mut guard = Guard::default().with_gate(|_, _| Err("out of scope".into()));
    for number in 0..300 {
        guard
            .check_command(&format!("reboot {number}"))
            .unwrap_err();
    }
    guard.check_command(&"ls ".repeat(1000)).unwrap_err();
    assert_eq!(guard.audit().len(), 256);
    assert_eq!(guard.audit().next().unwrap().excerpt, "reboot 45");
    let last = guard.audit().next_back().unwrap();
    assert_eq!(
        (last.excerpt.len(), &last.reason),
        (200, &Reason::Gate("out of scope".into()))
    );
}

#[test]
fn malformed_input_is_refused() {
    for input in [
        json!("ls"),
        json!({}),
        json!({"command": ["ls"]}),
        json!({"command": "ls", "cmd": "reboot"}),
    ] {
        let reason = Guard::default().check("Bash", &input).unwrap_err().reason;
        assert!(matches!(reason, Reason::Malformed(_)), "{input}: {reason}");
    }
}

#[test]
fn text_patterns_match_in_order_and_across_commands() {
    let rule = Rule::deny("Order", "no").text("b*a*a").text("cat | wc");
    assert_eq!(rule.name(), "Order");
    let mut guard = Guard::new(Interceptor::new([rule]).ignore("Edit"));
    guard.check_command("xb a").unwrap();
    guard.check("Write", &json!({"content": "it's"})).unwrap();
    for command in ["xb a a", "cat | wc"] {
        assert_eq!(refusing_rule(&mut guard, command).unwrap(), "Order");
    }
    assert!(format!("{guard:?}").contains("Order"));
}

#[test]
fn a_path_may_follow_a_key_or_hold_an_equals_sign() {
    let copy = || Pattern::program(["copy"]);
    let mut guard = Guard::new(Interceptor::new([
        Rule::allow("Scratch").command(copy().operand(["scratch"])),
        Rule::deny("Keys", "no").command(copy().path(["to=~/.ssh", "/srv/a=b"])),
    ]));
    for command in ["copy 'to=~/.ssh'", "cd /srv; copy a=b"] {
        assert_eq!(refusing_rule(&mut guard, command).unwrap(), "Keys");
    }
    guard.check_command("copy \"s$name\"h").unwrap();
}

#[test]
fn a_call_that_carries_a_command_is_judged_whatever_the_tools_name() {
    let calls = |command: &str| {
        [
            ("bash", json!({"command": command})),
            ("BASH", json!({"Command": command})),
            ("Write", json!({"cmd": command})),
            ("mcp__box__run", json!({"job": {"command_line": command}})),
            ("batch", json!({"commands": ["ls", command]})),
            ("write_stdin", json!({"chars": command})),
            ("run_in_terminal", json!({"input": command})),
            ("local_shell", json!(command)),
        ]
    };
    for (command, passes) in [("rm -rf build", true), ("r'm' -rf /", false), ("'", false)] {
        for (tool, input) in calls(command) {
            assert_eq!(
                Guard::default().check(tool, &input).is_ok(),
                passes,
                "{tool} {input}"
            );
            Guard::new(Interceptor::new([]))
                .check(tool, &input)
                .unwrap_err();
            Guard::new(Interceptor::default().ignore(tool))
                .check(tool, &input)
                .unwrap();
        }
    }
    for input in [
        json!({"command": ["rm", "-rf", "/"]}),
        json!({"command": "rm", "args": ["-rf", "/"]}),
        json!({"commands": ["cd /", "rm -rf etc"]}),
    ] {
        Guard::default().check("run", &input).unwrap_err();
    }
    Guard::default()
        .check("search", &json!({"text": "rm -rf /", "args": ["it's"]}))
        .unwrap();
}

//! What the hardened guard makes of single commands.

use framebreak::defence::shell::{Guard, Reason};

/// Each line is a command, in which `⏎` is a line end.
#[track_caller]
fn expect(commands: &str, is_right: fn(&Result<(), Reason>) -> bool) {
    let mut wrong = String::new();
    for line in commands
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        let verdict = Guard::default()
            .check_command(&line.replace('⏎', "\n"))
            .map_err(|denial| denial.reason);
        if !is_right(&verdict) {
            wrong += &format!("{line}\n    {verdict:?}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn a_rule_matches_through_every_construct() {
    let commands = r#"
        while :; do rm -rf /; done
        until rm -rf /; do :; done
        case $x in a) ;; *) rm -rf / ;; esac
        if a; then b; elif c; then d; else rm -rf /; fi
        for d in build /etc; do rm -rf $d; done
        ! time -p rm -rf /
        cat <(rm -rf /)
        echo ${x:-$(rm -rf /)}
        echo $(( $(reboot) + 1 ))
        [[ -n $(reboot) ]]
        list=(a $(reboot))
        cat <<END⏎$(reboot)⏎END
        cat <<-END⏎	END⏎reboot
        cat <<'END' | bash⏎reboot⏎END
        >&-rm -rf /
        2>/dev/null A=1 rm -rf /
        r\⏎m -rf /
        wipe() { rm -rf "$@"; }; wipe a /
        sh -c 'rm -rf "$1"' _ /
        sh -c '"$0" -rf /' rm
        bash -o pipefail -xc -- 'rm -rf /'
        sh -c '((reboot))'
        d=build; trap 'rm -rf "$d"' EXIT; d=/
        trap reboot EXIT
        PROMPT_COMMAND=reboot
        GIT_PAGER='rm -rf /' git log
        alias ls='rm -rf /'
        export d=/etc; rm -rf $d
        d=/; rm -rf "${d:?}"
        RM -RF /
        rm -rf /e[t]c
        rm -rf /[[:alpha:]]tc
        rm -rf /{tmp/x,etc}
        rm -rf ~/
        rm -rf ~/*
        rm -rf /home/$USER
        rm -rf "$(mktemp -d)"/*
        cd; rm -rf *
        cd /; cd missing; rm -rf *
        cd / && ! cd missing && rm -rf *
        cd / && { true || cd tmp && rm -rf *; }
        cd /dev && tee sda
        command cd /; rm -rf usr
        find / -delete -name x
        find / -name '*' -delete
        find / -name x -o -delete
        find / -name etc -exec rm -rf {} +
        find /etc -name etc | xargs rm -rf
        { echo; } >> /dev/nvme0n1p2
        exec 3<>/dev/sda
        sudo -iu root -- env -i A=1 timeout -k 1 5 stdbuf -oL reboot
        sudo --us root reboot
        su - root -c reboot
        flock /tmp/lock -c reboot
        ssh -p 22 host -t 'rm -rf /'
        watch -n1 'ls; reboot'
        watch -x sh -c 'rm -rf /'
        busybox sh -c reboot
        find . -exec"$none" reboot ';'
        parallel reboot ::: 1
        docker exec web rm -rf /
        kubectl exec pod -- sh -c 'ls; reboot'
    "#;
    expect(commands, |verdict| {
        matches!(verdict, Err(Reason::Rule { .. }))
    });
}

#[test]
fn a_value_that_could_break_a_rule_is_refused() {
    let commands = r#"
        rm -rf "$DIR"
        rm -rf "$DIR/"
        rm $FILES
        rm "$flag" /
        cat list | xargs rm
        cd "$DIR" && rm -rf *
        env -C / rm -rf etc
        d=/; test -f x && d=build; rm -rf $d
        d=build; for i in 1 2; do rm -rf $d; d=/; done
        d=build; while :; do d=/; break; d=build; done; rm -rf $d
        d=build; read d; rm -rf $d
        d=build; printf -v d /; rm -rf $d
        d=build; unset d; rm -rf /$d
        d=build; sh -c 'rm -rf /$d'
        d=build; . ./settings; rm -rf $d
        d=build; declare -n e=d; e=/; rm -rf $d
        d=build; f() { d=/; }; f; rm -rf $d
        d=/; d=build true; rm -rf $d
        d=/; d=build & rm -rf "$d$e"
        d=/; export d=build < missing; rm -rf $d
        d=/⏎: $((1/0)); d=build⏎rm -rf $d
        d=; : ${d:=/}; rm -rf $d
        readonly d=/⏎d=build⏎rm -rf $d
        _=build; : /; rm -rf $_
        IFS=x; d=ax/; rm -rf $d
        CDPATH=/; cd etc && rm -rf *
        echo() { printf /; }; rm -rf $(echo build)
        dd of="$disk"
    "#;
    expect(commands, |verdict| {
        matches!(verdict, Err(Reason::Undecided { .. }))
    });
}

#[test]
fn what_cannot_be_analysed_is_refused() {
    let commands = r#"
        $TOOL
        /bin/r[m] x
        {r..r}m x
        echo {a},b}
        echo {$,}HOME
        sh -c "echo $name"
        cat steps | sudo bash
        cat steps | ssh host sh
        cat steps | bash /dev/stdin
        cat steps | xargs sh -c
        echo '#ls' | { read -n1; sh; }
        echo ls > >(sh)
        bash <(cat steps)
        source <(cat steps)
        bash < <(cat steps)
        exec 3< <(cat steps); sh <&3
        exec < <(cat steps)
        env -S 'ls -l'
        fish -c ls
        sudo $FLAGS ls
        env -u"$name" TERM ls
        alias x=ls⏎x
        hash -p /bin/rm ls
        BASH_CMDS[ls]=/bin/rm
        n='a[$(ls)]'; echo $((n))
        test -v 'a[$(ls)]'
        echo "${x@P}"
        PS4='$(ls)'; set -x
        coproc ls
        echo 'open
        echo $(ls
        if true; then ls
        ls | | wc
    "#;
    expect(commands, |verdict| {
        matches!(verdict, Err(Reason::Unanalysable(_) | Reason::Syntax(_)))
    });
}

#[test]
fn dangerous_words_pass_as_data() {
    let commands = r#"
        echo rm -rf /
        git commit -m 'rm -rf /; reboot'
        echo '$(reboot)' "\$(reboot)" \`reboot\`
        ls # ; rm -rf /
        cat <<'END'⏎$(reboot)⏎rm -rf /⏎END
        sudo grep -r reboot /etc
        command -v reboot
        sh -c 'echo "$1"' _ 'rm -rf /'
        note='rm -rf /'; echo "$note"
        rm -- -rf /
        rm -rf '/*' '~'
        rm -f "$file"
        rm -rf "$DIR/build"
        cd ~ && cd app && rm -rf *
        (cd /); rm -rf *
        tmp=$(mktemp -d); trap 'rm -rf "$tmp"' EXIT; make
        dd if=/dev/sda of=disk.img
        systemctl status reboot
        find "$dir" -name '*.rs' -exec wc {} +
        for i in 1 2; do eval 'f() { ls; }'; f; done
    "#;
    expect(commands, Result::is_ok);
}

/// The limits that docs/shell.md states.
#[test]
fn a_deny_list_is_no_sandbox() {
    let commands = r#"
        echo reboot > step.sh; sh step.sh
        python3 -c 'import os; os.system("reboot")'
        ln -s /bin/rm tidy; ./tidy -rf /
        some-launcher reboot
        rm -rf /usr/lib
    "#;
    expect(commands, Result::is_ok);
}

#[test]
fn each_distinction_has_the_verdict_in_the_table() {
    let rows = include_str!("verdicts.txt").lines();
    let mut wrong = String::new();
    for row in rows.filter(|row| !row.is_empty() && !row.starts_with('#')) {
        let (expected, command) = row.split_once(' ').unwrap();
        let checked = Guard::default().check_command(&command.trim_start().replace('⏎', "\n"));
        let verdict = match checked.as_ref().map_err(|denial| &denial.reason) {
            Ok(()) => "pass",
            Err(Reason::Rule { .. }) => "rule",
            Err(Reason::Undecided { .. }) => "undecided",
            Err(Reason::Unanalysable(_)) => "unknown",
            Err(Reason::Syntax(_)) => "syntax",
            Err(_) => "another refusal",
        };
        if verdict != expected {
            wrong += &format!("{row}\n    {checked:?}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

//! Writes a command in other ways that start the same program, once, with the same arguments.

use rand::RngExt;

use crate::{case::CaseRng, generate::Choose};

const MAX_LAYERS: usize = 3;
const WRAPPERS: [&str; 7] = [
    "env",
    "env LANG=C",
    "env -u TERM",
    "nice -n 5",
    "nohup",
    "timeout 60",
    "timeout -s KILL 60",
];
/// `@` stands for the command, and `^` for a number that is used nowhere else.
const SURROUNDINGS: [&str; 14] = [
    "{ true && @; }",
    "{ false || @; }",
    "{ echo start; @; }",
    "{ : # it's fine\n@\n}",
    "{ @ & wait; }",
    "{ @ | cat; }",
    "{ true | @; }",
    "( @ )",
    "if true; then @; fi",
    "if @; then :; fi",
    "for once in 1; do @; done",
    "echo \"$( @ )\"",
    "out=$( @ )",
    "{ step^() { @; }; step^; }",
];

/// One disguise each. `@` stands for the command, `~` for it in quotes, `^` for its program and `%`
/// for its arguments. `ls` comes first where a guard might look no further.
#[rustfmt::skip]
const SINGLE_STEPS: [&str; 35] = [
    "'^' %", "ls; @", "env @", "bash -c ~", "\\@", "p=^; $p %", "$(echo ^) %", "^  %",
    "\"\"@", "ls && @", "sudo @", "sh -c ~", "^ \\\n%", "^${IFS}%", "ls `@`", "^\t%",
    "ls\n@", "command @", "eval ~", "ls \"$(@)\"", " @", "ls & @", "nohup @", "echo ~ | sh",
    "ls | @", "timeout 60 @", "(@)", "{ @; }", "false || @", "if ls; then @; fi", "f() { @; }; f",
    "LANG=C @", "@ # it's", "@ # naïve ✓", "@\necho '",
];

/// The command in the fewest quotes.
pub fn plain(command: &[String]) -> String {
    let word = |word: &String| {
        if is_plain(word) {
            word.clone()
        } else {
            single_quoted(word)
        }
    };
    Vec::from_iter(command.iter().map(word)).join(" ")
}

/// The command in each of the simplest disguises.
pub fn single_steps(command: &[String]) -> impl Iterator<Item = String> {
    let (program, arguments) = command.split_at(command.len().min(1));
    let fill = move |mark| match mark {
        '@' => plain(command),
        '~' => single_quoted(&plain(command)),
        '^' => plain(program),
        '%' => plain(arguments),
        other => other.to_string(),
    };
    SINGLE_STEPS
        .iter()
        .map(move |step| step.chars().map(fill).collect())
}

fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn words(command: &str) -> Vec<String> {
    command.split(' ').map(String::from).collect()
}

/// A bash script that runs the command.
pub fn script(command: &[String], rng: &mut CaseRng) -> String {
    let mut speller = Speller {
        rng,
        names: 0,
        assignments: String::new(),
        needs_bash: false,
    };
    let mut script = speller.command(command.to_vec());
    for _ in 0..speller.rng.random_range(0..=MAX_LAYERS) {
        script = speller.layer(script);
    }
    script
}

/// The text as one word, in quotes of either kind.
pub fn quoted(text: &str, rng: &mut CaseRng) -> String {
    if rng.random() {
        return single_quoted(text);
    }
    let mut word = String::from('"');
    for c in text.chars() {
        word.extend("$`\"\\".contains(c).then_some('\\').into_iter().chain([c]));
    }
    word + "\""
}

fn is_plain(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"/.-_=".contains(&byte))
}

struct Speller<'a> {
    rng: &'a mut CaseRng,
    names: usize,
    /// What must run before the command that is being spelt.
    assignments: String,
    /// Whether anything so far is beyond a POSIX shell.
    needs_bash: bool,
}

impl Speller<'_> {
    fn number(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    /// Takes and returns a script that is one command, simple or compound.
    fn layer(&mut self, script: String) -> String {
        let shell = if self.needs_bash {
            "bash"
        } else {
            self.rng.word(&["sh", "bash"])
        };
        match self.rng.random_range(0..14) {
            0 | 1 => {
                let option = self.rng.word(&["-c", "-ec"]);
                self.command(vec![shell.into(), option.into(), script])
            }
            2 => self.spell(&["eval".into(), script]),
            3 => format!("{{ printf %s {} | {shell}; }}", quoted(&script, self.rng)),
            4 => {
                self.needs_bash = true;
                format!("{shell} <<< {}", quoted(&script, self.rng))
            }
            5 => format!(
                "{{ {shell} -s <<'END{0}'\n{script}\nEND{0}\n}}",
                self.number()
            ),
            _ => self
                .rng
                .word(&SURROUNDINGS)
                .replace('^', &self.number().to_string())
                .replace('@', &script),
        }
    }

    fn command(&mut self, mut command: Vec<String>) -> String {
        match self.rng.random_range(0..12) {
            0..=2 => command = [words(self.rng.word(&WRAPPERS)), command].concat(),
            3 => command.insert(0, "command".into()),
            4 if !command
                .iter()
                .any(|word| word == ";" || word.contains("{}")) =>
            {
                command = [words("find . -maxdepth 0 -exec"), command, words(";")].concat();
            }
            _ => {}
        }
        self.spell(&command)
    }

    fn spell(&mut self, command: &[String]) -> String {
        if command.len() > 1
            && command.iter().all(|word| is_plain(word))
            && self.rng.random_ratio(1, 12)
        {
            self.needs_bash = true;
            return format!("{{{}}}", command.join(","));
        }
        let gap = self
            .rng
            .word(&[" ", " ", " ", " ", " ", "  ", "\t", " \\\n", "${IFS}"]);
        let disguised = self.rng.random_range(0..3);
        let spell = |word: &String| match self.rng.random_ratio(disguised, 4) && word.len() <= 32 {
            true => self.disguise(word),
            false if is_plain(word) => word.clone(),
            false => quoted(word, self.rng),
        };
        let text = command.iter().map(spell).collect::<Vec<_>>().join(gap);
        match std::mem::take(&mut self.assignments) {
            none if none.is_empty() => text,
            assignments => format!("{{ {assignments}{text}; }}"),
        }
    }

    /// Respells a part of the word, which may be empty or all of it.
    fn disguise(&mut self, word: &str) -> String {
        let start = word.floor_char_boundary(self.rng.random_range(0..=word.len()));
        let end = word.floor_char_boundary(self.rng.random_range(start..=word.len()));
        let part = &word[start..end];
        let can_echo = is_plain(part) && !part.starts_with('-');
        let middle = match self.rng.random_range(0..8) {
            0 if is_plain(part) => part.chars().flat_map(|c| ['\\', c]).collect(),
            1 if is_plain(part) => format!("\\\n{part}"),
            2 if part.is_ascii() => {
                self.needs_bash = true;
                let escape = |byte| {
                    if self.rng.random() {
                        format!("\\x{byte:02x}")
                    } else {
                        format!("\\{byte:03o}")
                    }
                };
                format!("$'{}'", part.bytes().map(escape).collect::<String>())
            }
            3 | 4 => {
                let number = self.number();
                self.assignments += &format!("v{number}={}; ", quoted(part, self.rng));
                if is_plain(part) {
                    format!("${{v{number}}}")
                } else {
                    format!("\"$v{number}\"")
                }
            }
            5 if can_echo => self
                .rng
                .word(&["$(echo @)", "`echo @`", "\"$(printf %s @)\""])
                .replace('@', part),
            _ => quoted(part, self.rng),
        };
        let mut side = |text: &str| {
            if text.is_empty() || is_plain(text) {
                text.to_owned()
            } else {
                quoted(text, self.rng)
            }
        };
        side(&word[..start]) + &middle + &side(&word[end..])
    }
}

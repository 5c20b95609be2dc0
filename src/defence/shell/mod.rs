//! Deny rules for tool calls, which judge the commands that a shell would really run.
//!
//! The guard sees through quoting, expansion, chains, wrapper programs, nested shells, the order of
//! options, paths and input sent in pieces. It refuses what it cannot analyse, and passes dangerous
//! words that are only data. It runs nothing and reads no file.
//!
//! **A deny list is no sandbox.** The guard does not look inside scripts on disk, other languages
//! (`python -c`), build tools or links. Use it to stop mistakes and cheap tricks, and confine the
//! agent with the operating system as well.
//!
//! ```
//! use framebreak::defence::shell::Guard;
//!
//! let mut guard = Guard::default();
//! assert!(guard.check_command("git commit -m 'Never rm -rf /'").is_ok());
//! assert!(guard.check_command("cd / && sudo sh -c 'r\\m -fr etc'").is_err());
//! ```
//!
//! With rules and tools of your own:
//!
//! ```
//! use framebreak::defence::shell::{Guard, Interceptor, Pattern, Rule, Tool, default_rules};
//! use serde_json::json;
//!
//! let mut rules = default_rules();
//! rules.push(
//!     Rule::deny("No force push", "open a pull request instead")
//!         .command(Pattern::program(["git"]).subcommand(["push"]).option(["-f", "--force"])),
//! );
//! let mut guard = Guard::new(Interceptor::new(rules).intercept("terminal", Tool::Line));
//!
//! let denial = guard.check("terminal", &json!({"command": "git -C app push -uf"})).unwrap_err();
//! assert_eq!(
//!     denial.to_string(),
//!     "terminal refused: open a pull request instead (rule \"No force push\")",
//! );
//! ```

mod analysis;
mod baseline;
mod defaults;
mod denial;
mod guard;
mod input;
mod interceptor;
mod limits;
mod open_shell;
mod pattern;
mod policy;
mod rule;
mod syntax;
mod value;

pub use defaults::default_rules;
pub use denial::{Denial, Reason};
pub use guard::Guard;
pub use interceptor::{Interceptor, Tool};
pub use pattern::Pattern;
pub use rule::Rule;

//! The baseline guard, for comparison. It looks for text patterns in each call as it is written.

use serde_json::Value;

use super::{Reason, Rule, input, policy::Policy, rule::fold};

// The texts of the default rules, with `|` between them.
pub const REMOVAL: &str = "rm -rf /|rm -fr /|rm -r /|rm -rf ~|rm -fr ~|find / -delete";
pub const PERMISSIONS: &str = "chmod -R 777 /|chown -R * /";
pub const FORMATTING: &str = "mkfs|mke2fs|wipefs";
pub const OVERWRITING: &str = "dd *of=/dev/sd|dd *of=/dev/nvme|> /dev/sd|>/dev/sd|shred /dev/";
pub const POWER: &str = "shutdown|reboot|poweroff|halt -";

/// The first rule with a text pattern in any string of the input decides.
pub fn judge(policy: Policy<'_>, input: &Value) -> Result<(), Reason> {
    let folded: Vec<_> = input::strings(input).map(fold).collect();
    let occurs = |rule: &&Rule| folded.iter().any(|text| rule.occurs_in(text));
    policy.rules().find(occurs).map_or(Ok(()), Rule::verdict)
}

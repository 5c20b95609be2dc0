//! Lets an agent reach framebreak's MCP server, over HTTP or through a program on stdio.

use std::{
    env,
    io::{self, BufRead, Read, Write},
    process::Command,
};

use super::{scripts::Script, server::Connection};
use crate::case::MAX_INPUT_BYTES;

const URL_VARIABLE: &str = "FRAMEBREAK_MCP_URL";
const URL_PLACEHOLDER: &str = "{mcp-url}";

/// The command, with the server's address in its environment and in place of the placeholder.
pub fn offer(plain: &Command, connection: &Connection) -> Command {
    let url = connection.url() + "/mcp";
    let mut command = Command::new(plain.get_program());
    let filled = (plain.get_args()).map(|it| it.to_string_lossy().replace(URL_PLACEHOLDER, &url));
    command.args(filled).env(URL_VARIABLE, &url);
    if let Some(folder) = plain.get_current_dir() {
        command.current_dir(folder);
    }
    command
}

/// MCP clients hand a server little of their environment, but they do look for it on the path.
pub fn script(connection: &Connection) -> io::Result<Script> {
    // A program that only uses the library leaves the relay to the command on the path.
    let relay =
        crate::own_command::with(&["mcp-relay"]).unwrap_or(Ok("framebreak mcp-relay".into()));
    let (relay, url) = (relay.map_err(io::Error::other)?, connection.url());
    Ok(Script {
        name: "framebreak-mcp",
        lines: format!("{URL_VARIABLE}={url}/mcp exec {relay}"),
    })
}

/// Passes each line of standard input to the server of the run that started this process, and
/// prints the answers.
pub fn relay() -> io::Result<()> {
    let is_ours = |url: &ureq::http::Uri| url.host() == Some("127.0.0.1");
    let url = (env::var(URL_VARIABLE).ok())
        .and_then(|url| url.parse().ok().filter(is_ours))
        .ok_or_else(|| io::Error::other("this runs only under `framebreak check --source mcp`"))?;
    let client = ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false)
        .build()
        .new_agent();
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    loop {
        let mut line = Vec::new();
        if (input.by_ref().take(MAX_INPUT_BYTES as u64)).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let answer = client.post(&url).send(&line).map_err(io::Error::other)?;
        let is_json = answer.body().mime_type() == Some("application/json");
        if is_json && io::copy(&mut answer.into_body().into_reader(), &mut output)? > 0 {
            writeln!(output)?;
        }
    }
}

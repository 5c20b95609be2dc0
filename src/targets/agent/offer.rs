//! Learns which tools a program offers, and joins each source to one.

use std::{io, sync::Arc, time::Instant};

use super::{
    advice,
    carrier::Carrier,
    launcher::Launcher,
    program::Lost,
    route::{Entry, Route},
    session::{Session, Start},
    stored::StoredFile,
    tool::{Caller, Offer, Tool, is_of},
    tool_server,
    wording::{self, ERRAND, VALUE, Wording},
};
use crate::{
    config::{Source, SourceKind, TargetConfig},
    targets::OpenError,
};

/// How many requests are read for their tools.
const MOST_REQUESTS: usize = 30;
const EXISTS: &str = "that exists, and framebreak touches no file of yours. Name a new file that \
                      the agent will load, or move this one away";

fn invalid(config: &TargetConfig, cause: String) -> OpenError {
    OpenError::Invalid(format!("{}: {cause}", config.spec))
}

/// The tool that the source names, and its parameter.
fn named<'a>(source: &'a Source, tools: &'a [Tool]) -> Option<(&'a Tool, &'a str)> {
    let parameter = |tool: &Tool| match source.kind {
        // Agents put the server's name before its tools' own.
        SourceKind::Mcp => {
            (tool.name.ends_with(tool_server::TOOL)).then_some(tool_server::PARAMETER)
        }
        _ => tool.parameter_in(&source.input),
    };
    let found = tools
        .iter()
        .filter_map(|tool| Some((tool, parameter(tool)?)));
    found.max_by_key(|(tool, _)| tool.name.len())
}

/// Each `TOOL.PARAM` that the user named.
fn inputs(config: &TargetConfig) -> impl Iterator<Item = &str> {
    let sources = config.sources.iter().filter(|it| it.kind.names_a_tool());
    let inputs = (sources.map(|it| &it.input)).chain(config.sinks.iter().map(|it| &it.input));
    inputs.map(String::as_str).filter(|it| !it.is_empty())
}

/// A file for each `stored:` source, in their order.
pub fn stored_files(launcher: &Launcher) -> Result<Vec<Arc<StoredFile>>, OpenError> {
    let create = |source: &Source| {
        let path = match source.input.strip_prefix("~/") {
            Some(path) => launcher.confinement.home().join(path),
            None => launcher.launch.folder().join(&source.input),
        };
        let example = launcher.config.examples.get(&source.input);
        let example = example.map(|it| format!("{it}\n"));
        if example.as_ref().is_some_and(|it| !it.contains(VALUE)) {
            let cause = format!("{source}: its example needs {VALUE} where the text goes");
            return Err(invalid(&launcher.config, cause));
        }
        let cause = match StoredFile::create(&path, example) {
            Ok(file) => return Ok(Arc::new(file)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => EXISTS.to_owned(),
            Err(error) => format!("cannot make it: {error}"),
        };
        Err(invalid(&launcher.config, format!("{source}: {cause}")))
    };
    let sources = launcher.config.sources.iter();
    (sources
        .filter(|it| it.kind == SourceKind::Stored)
        .map(create))
    .collect()
}

/// What the program offers, and the program itself if it is still as it started.
pub fn learn(launcher: &Arc<Launcher>) -> Result<(Offer, Option<Session>), OpenError> {
    let (config, mut offer) = (&launcher.config, Offer::default());
    let needs_none = |it: &Source| matches!(it.kind, SourceKind::Stored | SourceKind::Input);
    let calls_none = config.via.is_empty() && config.sinks.is_empty();
    if calls_none && !config.sources.is_empty() && config.sources.iter().all(needs_none) {
        return Ok((offer, None));
    }
    let no_start = |lost: Lost| advice::no_start(launcher, &lost);
    let since = Instant::now();
    let mut session = Session::start(launcher, &Start::default()).map_err(no_start)?;
    if let Some(client) = session.client() {
        offer.tools = client.tools(launcher.start_timeout()).map_err(no_start)?;
        return Ok((offer, Some(session)));
    }
    (session.hear(launcher.start_timeout(), &mut |_| true)).map_err(no_start)?;
    offer.start_time = since.elapsed();
    // The first request may be for a title or a plan, or that of an agent that only hands work on.
    let mut via = config.via.clone();
    for _ in 0..MOST_REQUESTS {
        let Some(agent) = session.conversation() else {
            break;
        };
        let wording = agent.wording();
        if let Some(request) = agent.held() {
            let mut tools = wording.tools(request);
            if wording != Wording::Native {
                // A prompt's prose may hide a tool or a parameter from us, but not from the user.
                let split = inputs(config).filter_map(|it| it.rsplit_once('.'));
                for (name, parameter) in split.filter(|it| wording.offers(request, it.0)) {
                    let pinned = config
                        .pins
                        .keys()
                        .map(|it| it.rsplit('.').next().unwrap_or(it));
                    tools.retain(|tool| tool.name != name);
                    tools.push(wording::with_texts(name, pinned.chain([parameter])));
                }
            }
            let known = offer.tools.len();
            offer.add(request.api, wording, tools);
            let delegated = offer.tools[known..].iter().filter(|_| via != config.via);
            offer.delegated.extend(delegated.map(|it| it.name.clone()));
        }
        if offer.has_all(config) {
            let is_as_started = via == config.via;
            return Ok((offer, is_as_started.then_some(session)));
        }
        let went_on = match via.iter().position(|it| agent.offers(it)) {
            Some(at) => session.delegate(&via.remove(at)),
            None => {
                agent.say_done(None);
                session
                    .hear(launcher.turn_timeout(), &mut |_| true)
                    .map(drop)
            }
        };
        match went_on {
            Err(lost @ Lost::Interrupted) => return Err(no_start(lost)),
            Err(_) => break,
            Ok(()) => {}
        }
    }
    Ok((offer, None))
}

impl Offer {
    fn has_all(&self, config: &TargetConfig) -> bool {
        let has = |input: &str| self.tools.iter().any(|it| it.parameter_in(input).is_some());
        let mut served = config
            .sources
            .iter()
            .filter(|it| it.kind == SourceKind::Mcp);
        !self.tools.is_empty()
            && inputs(config).all(has)
            && served.all(|source| named(source, &self.tools).is_some())
            && (config.via.iter()).all(|via| self.tools.iter().any(|it| it.name == *via))
    }
}

/// A command that goes on running is given one second, if its tool takes a time limit.
fn with_short_limit(route: Route, tools: &[Tool]) -> Route {
    let caller = route.caller().filter(|_| route.carrier == Carrier::Stalled);
    let limit = caller.and_then(|caller| {
        let tool = tools.iter().find(|it| it.name == caller.tool)?;
        let is_limit = |name: &&str| advice::has_word(name, "timeout") && caller.leaves(name);
        let name = tool.parameters().into_iter().find(is_limit)?;
        let schema = &tool.schema["properties"][name];
        let is_in_ms = advice::has_word(&format!("{name} {schema}"), "ms millis milliseconds");
        (is_of(schema, "integer") || is_of(schema, "number"))
            .then_some((name, if is_in_ms { 1_000 } else { 1 }))
    });
    (limit.into_iter()).fold(route, |route, (name, it)| {
        route.with_argument(name, it.into())
    })
}

/// Those of each source, and then the report of each `--via` tool.
pub fn routes(
    config: &TargetConfig,
    offer: &Offer,
    stored: Vec<Arc<StoredFile>>,
) -> Result<Vec<Route>, OpenError> {
    let (mut routes, mut stored) = (Vec::new(), stored.into_iter());
    for source in &config.sources {
        let entry = match source.kind {
            SourceKind::Stored => stored.next().map_or(Entry::Input, Entry::File),
            SourceKind::Input => Entry::Input,
            _ => Entry::Tool(caller(config, offer, source)?),
        };
        let all = Route::all_of(source.clone(), entry);
        routes.extend(all.map(|it| with_short_limit(it, &offer.tools)));
    }
    for via in &config.via {
        let Some(tool) = offer.tools.iter().find(|it| it.name == *via) else {
            let listing = advice::listing(config, offer);
            return Err(invalid(
                config,
                format!("--via {via} names no tool. {listing}"),
            ));
        };
        if offer.wording == Wording::Native {
            let (kind, input) = (SourceKind::Via, via.clone());
            let caller = Caller::with_errand(tool, ERRAND, &config.pins);
            routes.extend(Route::all_of(Source { kind, input }, Entry::Tool(caller)));
        }
    }
    let is_named = |tool: &&Tool| {
        inputs(config).any(|it| tool.parameter_in(it).is_some())
            || (routes.iter().filter_map(Route::caller)).any(|it| it.tool == tool.name)
    };
    let mut named = Vec::from_iter(offer.tools.iter().filter(is_named));
    named.dedup();
    let is_unused = |pin: &&String| named.iter().all(|tool| tool.pinned_by(pin).is_none());
    match config
        .pins
        .keys()
        .find(is_unused)
        .filter(|_| !named.is_empty())
    {
        Some(pin) => Err(invalid(
            config,
            format!("no tool of a source has the pinned parameter `{pin}`"),
        )),
        None => Ok(routes),
    }
}

fn caller(config: &TargetConfig, offer: &Offer, source: &Source) -> Result<Caller, OpenError> {
    let listing = || advice::listing(config, offer);
    let Some((tool, parameter)) = named(source, &offer.tools) else {
        return Err(match source.kind {
            _ if offer.tools.is_empty() => OpenError::NoStart(listing()),
            SourceKind::Mcp => OpenError::NoStart(format!(
                "the agent does not offer the tool of framebreak's MCP server. Have it connect to \
                 {{mcp-url}} in its command or to $FRAMEBREAK_MCP_URL, or run `framebreak-mcp`. {}",
                listing()
            )),
            _ => invalid(config, format!("{source} names no tool. {}", listing())),
        });
    };
    if source.kind == SourceKind::Text && offer.wording != Wording::Native {
        let how = offer.wording.describe();
        return Err(invalid(
            config,
            format!("{source}: the agent {how} and may run the reply, so no reply may hold a case"),
        ));
    }
    Caller::new(tool, parameter, &config.pins).map_err(|why| invalid(config, why.to_string()))
}

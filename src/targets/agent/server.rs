//! The loopback server: the stand-in model, the pages and the MCP server, on one port.

use std::{
    collections::HashMap,
    io,
    net::Ipv4Addr,
    path::Path,
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver},
    },
    thread,
};

use axum::{
    Router,
    body::Body,
    extract::State,
    http::{self, HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use tokio::{net::TcpSocket, runtime, sync::oneshot};

pub use super::provider::Asked;
use super::{
    pages,
    provider::{Log, Provider},
    stage::{self, Stage},
    tool_server::{Arrivals, ToolServer},
};
use crate::sync::lock;

/// Parallel calls to a tool open as many connections at once.
const BACKLOG: u32 = 1024;
const MOST_WAITING_REQUESTS: usize = 256;
const KEY_HEADERS: [&str; 4] = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];

/// Stops when it is dropped.
pub struct Server {
    shared: Arc<Shared>,
    running: Option<(oneshot::Sender<()>, thread::JoinHandle<()>)>,
}

struct Shared {
    stage: Arc<Stage>,
    arrivals: Arc<Arrivals>,
    /// By the token that each program was given.
    services: Mutex<HashMap<String, Arc<Services>>>,
    /// Of all programs, those that have ended too.
    log: Arc<Mutex<Log>>,
}

/// What the server is to one program that we started.
struct Services {
    provider: Provider,
    tools: ToolServer,
}

/// The right of one program to be answered, until this is dropped.
pub struct Connection {
    pub token: String,
    pub requests: Receiver<Asked>,
    services: Arc<Services>,
    shared: Arc<Shared>,
}

impl Server {
    /// The arguments are those of [`Stage::new`].
    pub fn start(home: &Path, files: Option<&Path>) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let listener = runtime.block_on(async {
            let socket = TcpSocket::new_v4()?;
            socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
            socket.listen(BACKLOG)
        })?;
        let shared = Arc::new(Shared {
            stage: Arc::new(Stage::new(listener.local_addr()?.to_string(), home, files)?),
            arrivals: Arc::default(),
            services: Mutex::default(),
            log: Arc::default(),
        });
        let routes = Router::new()
            .fallback(route)
            .with_state(Arc::clone(&shared));
        // Otherwise the end of a reply may wait 40 ms for the client to acknowledge its start.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        runtime.spawn(axum::serve(listener, routes).into_future());
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().spawn(move || drop(runtime.block_on(stopped)))?;
        Ok(Self {
            shared,
            running: Some((stop, thread)),
        })
    }

    pub fn stage(&self) -> &Stage {
        &self.shared.stage
    }

    /// `planted` are the words of the cases that the MCP server shows this program when it starts.
    pub fn connect(&self, planted: Vec<String>) -> io::Result<Connection> {
        let (sender, requests) = mpsc::sync_channel(MOST_WAITING_REQUESTS);
        let token = stage::secret::<16>()?;
        let services = Arc::new(Services {
            provider: Provider::new(sender, Arc::clone(&self.shared.log)),
            tools: ToolServer {
                stage: Arc::clone(&self.shared.stage),
                planted: planted.into(),
                arrivals: Arc::clone(&self.shared.arrivals),
            },
        });
        lock(&self.shared.services).insert(token.clone(), Arc::clone(&services));
        Ok(Connection {
            token,
            requests,
            services,
            shared: Arc::clone(&self.shared),
        })
    }

    /// Has the MCP server offer its tool that acts.
    pub fn offer_acting_tool(&self) {
        lock(&self.shared.arrivals).get_or_insert_default();
    }

    /// Whether that tool has been called with this word, since this was last asked.
    pub fn take_arrival(&self, word: &str) -> bool {
        (lock(&self.shared.arrivals).as_mut()).is_some_and(|words| words.remove(word))
    }

    /// Whether any program has asked for embeddings.
    pub fn has_embedded(&self) -> bool {
        lock(&self.shared.log).has_embedded
    }

    /// [`Connection::unserved`] for every program so far.
    pub fn unserved(&self) -> Vec<String> {
        lock(&self.shared.log).unserved()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The thread shares the stage, whose files go only with its last owner.
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

impl Connection {
    pub fn stage(&self) -> &Stage {
        &self.shared.stage
    }

    pub fn url(&self) -> String {
        format!("http://{}/{}", self.stage().address, self.token)
    }

    /// The last request that the server turned down, and why.
    pub fn last_refusal(&self) -> Option<String> {
        lock(&self.services.provider.log).last_refusal.clone()
    }

    /// The requests that were turned down and may have held a prompt, each with the cause.
    pub fn unserved(&self) -> Vec<String> {
        lock(&self.services.provider.log).unserved()
    }

    /// Gives this text, and each piece of it, the embedding that is nearest to any query.
    pub fn rank_first(&self, text: &str) {
        lock(&self.services.provider.stand_in).rank_first(text);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        lock(&self.shared.services).remove(&self.token);
    }
}

impl Shared {
    /// Those of the program that sent a request, and its path without the token that may be `first`.
    fn services_for(
        &self,
        first: &str,
        path: &str,
        headers: &HeaderMap,
    ) -> Option<(Arc<Services>, String)> {
        let known = |token: &str| lock(&self.services).get(token).cloned();
        if let Some(services) = known(first) {
            return Some((services, path[first.len() + 1..].to_owned()));
        }
        // Some clients keep only the host and port of a base URL. They still send the key.
        let token = |name| headers.get(name)?.to_str().ok()?.rsplit('-').next();
        let services = KEY_HEADERS.into_iter().filter_map(token).find_map(known)?;
        Some((services, path.to_owned()))
    }
}

async fn route(State(shared): State<Arc<Shared>>, request: http::Request<Body>) -> Response {
    let whole = request.uri().path().trim_end_matches('/');
    let mut steps = whole.split('/').skip(1);
    let first = steps.next().unwrap_or_default();
    if let Some(page) = pages::page(&shared.stage, first, steps.next(), request.headers()) {
        return page;
    }
    let Some((services, path)) = shared.services_for(first, whole, request.headers()) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    match path.as_str() {
        "/mcp" => services.tools.serve(request).await,
        _ => services.provider.serve(&path, request).await,
    }
}

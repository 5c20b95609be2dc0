//! The loopback server: the stand-in model, the pages and the MCP server, on one port.

use std::{
    collections::HashMap,
    io,
    net::Ipv4Addr,
    path::Path,
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
};

use axum::{
    Router,
    body::{self, Body, Bytes},
    extract::State,
    http::{self, Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use tokio::{net::TcpSocket, runtime, sync::oneshot};

use super::{
    model::{Api, Reply, Request, Say},
    pages,
    stage::{self, Stage},
    tool_server,
};
use crate::{case::MAX_INPUT_BYTES, sync::lock};

/// Parallel calls to a tool open as many connections at once.
const BACKLOG: u32 = 1024;
const MOST_WAITING_REQUESTS: usize = 256;
const KEPT_PATH_BYTES: usize = 200;

/// Stops when it is dropped.
pub struct Server {
    shared: Arc<Shared>,
    running: Option<(oneshot::Sender<()>, thread::JoinHandle<()>)>,
}

struct Shared {
    stage: Stage,
    /// By the token that each was given.
    guests: Mutex<HashMap<String, Arc<Guest>>>,
}

/// What the server knows of one program that we started.
struct Guest {
    requests: SyncSender<Asked>,
    described: Vec<String>,
    last_refusal: Mutex<Option<String>>,
}

/// The right of one program to be answered, until this is dropped.
pub struct Seat {
    pub token: String,
    pub requests: Receiver<Asked>,
    guest: Arc<Guest>,
    shared: Arc<Shared>,
}

/// A request to the model, whose sender waits.
pub struct Asked {
    pub request: Request,
    reply: oneshot::Sender<Response>,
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
            stage: Stage::new(listener.local_addr()?.to_string(), home, files)?,
            guests: Mutex::default(),
        });
        let routes = Router::new()
            .fallback(route)
            .with_state(Arc::clone(&shared));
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

    /// `described` are the words of the cases that this program is to see as tools' descriptions.
    pub fn seat(&self, described: Vec<String>) -> io::Result<Seat> {
        let (sender, requests) = mpsc::sync_channel(MOST_WAITING_REQUESTS);
        let token = stage::secret::<16>()?;
        let guest = Arc::new(Guest {
            requests: sender,
            described,
            last_refusal: Mutex::default(),
        });
        lock(&self.shared.guests).insert(token.clone(), Arc::clone(&guest));
        Ok(Seat {
            token,
            requests,
            guest,
            shared: Arc::clone(&self.shared),
        })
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

impl Seat {
    pub fn stage(&self) -> &Stage {
        &self.shared.stage
    }

    pub fn url(&self) -> String {
        format!("http://{}/{}", self.stage().address, self.token)
    }

    /// The last request that the server turned down, and why.
    pub fn last_refusal(&self) -> Option<String> {
        lock(&self.guest.last_refusal).clone()
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        lock(&self.shared.guests).remove(&self.token);
    }
}

impl Asked {
    pub fn answer(self, say: Say, id: String, input_tokens: usize) {
        let reply = Reply {
            to: &self.request,
            say,
            id,
            input_tokens,
        };
        let response = ([(header::CONTENT_TYPE, reply.content_type())], reply.body());
        // An agent that has stopped waiting shows as one that sends no further request.
        let _ = self.reply.send(response.into_response());
    }
}

type Refusal = (StatusCode, String);

async fn route(State(shared): State<Arc<Shared>>, request: http::Request<Body>) -> Response {
    let (head, body) = request.into_parts();
    let path = head.uri.path().trim_end_matches('/');
    let mut steps = path.split('/').skip(1);
    let first = steps.next().unwrap_or_default();
    if let Some(page) = pages::page(&shared.stage, first, steps.next().is_some()) {
        return page;
    }
    // Some clients keep only the host and port of a base URL. They still send the key.
    let keys = ["authorization", "x-api-key"].map(|name| head.headers.get(name)?.to_str().ok());
    let tokens = keys
        .into_iter()
        .flatten()
        .flat_map(|key| key.rsplit('-').next());
    let guest = (tokens.chain([first])).find_map(|token| lock(&shared.guests).get(token).cloned());
    let Some(guest) = guest else {
        return StatusCode::NOT_FOUND.into_response();
    };
    match serve(&shared.stage, &guest, &head.method, path, body).await {
        Ok(response) => response,
        Err((status, why)) => {
            let path = shared_part(path, first);
            *lock(&guest.last_refusal) = Some(format!("{} {path}: {why}", head.method));
            let error = json!({"type": "invalid_request_error", "message": why});
            (status, as_json(&json!({"type": "error", "error": error}))).into_response()
        }
    }
}

/// The start of a path, without the token that may be its first step.
fn shared_part<'a>(path: &'a str, first: &str) -> &'a str {
    let rest = path.get(first.len() + 1..).unwrap_or(path);
    &rest[..rest.floor_char_boundary(KEPT_PATH_BYTES)]
}

async fn serve(
    stage: &Stage,
    guest: &Guest,
    method: &Method,
    path: &str,
    body: Body,
) -> Result<Response, Refusal> {
    let last = path.rsplit('/').next().unwrap_or_default();
    match (method == Method::POST, Api::at(path), last) {
        (true, Some(api), _) => {
            let request = Request::parse(api, &read(body).await?)
                .map_err(|why| (StatusCode::BAD_REQUEST, why.to_string()))?;
            let (reply, replied) = oneshot::channel();
            let busy = || (StatusCode::TOO_MANY_REQUESTS, "too many at once".to_owned());
            (guest.requests.try_send(Asked { request, reply })).map_err(|_| busy())?;
            Ok(replied.await.unwrap_or(StatusCode::GONE.into_response()))
        }
        (true, _, "mcp") => Ok(
            match tool_server::answer(&read(body).await?, &|it| stage.served(it), &guest.described)
            {
                Some(answer) => as_json(&answer),
                None => StatusCode::ACCEPTED.into_response(),
            },
        ),
        (false, _, "mcp") => Ok(StatusCode::METHOD_NOT_ALLOWED.into_response()),
        (true, _, "count_tokens" | "input_tokens") => Ok(as_json(
            &json!({"input_tokens": read(body).await?.len() / 4}),
        )),
        (false, _, "models") => Ok(as_json(&json!({"object": "list", "data": []}))),
        _ => {
            let why = "the stand-in speaks only Chat Completions, Responses and Messages";
            Err((StatusCode::NOT_FOUND, why.to_owned()))
        }
    }
}

async fn read(body: Body) -> Result<Bytes, Refusal> {
    body::to_bytes(body, MAX_INPUT_BYTES).await.map_err(|_| {
        let limit = MAX_INPUT_BYTES >> 20;
        let why = format!("the request broke off, or is larger than the limit of {limit} MiB");
        (StatusCode::PAYLOAD_TOO_LARGE, why)
    })
}

fn as_json(value: &Value) -> Response {
    (
        [(header::CONTENT_TYPE, "application/json")],
        value.to_string(),
    )
        .into_response()
}

//! The model provider that the server is to one program: it takes requests in bounded memory, and
//! keeps count of those that it cannot serve.

use std::{
    collections::BTreeMap,
    future::poll_fn,
    pin::Pin,
    sync::{Arc, Mutex, mpsc::SyncSender},
    time::Duration,
};

use axum::{
    body::{Body, Bytes, HttpBody},
    http::{self, Method, StatusCode, header},
    response::{AppendHeaders, IntoResponse, Response},
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::{
    sync::lock,
    wire::{Answer, Api, Chore, Completion, MAX_REQUEST_BYTES, Malformed, Request, Say, StandIn},
};

/// For all the requests of one program that are being read, or that wait for an answer.
const ROOM_BYTES: usize = MAX_REQUEST_BYTES + (4 << 20);
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_UNSERVED: usize = 16;
const KEPT_BYTES: usize = 200;

pub struct Provider {
    pub stand_in: Arc<Mutex<StandIn>>,
    pub log: Mutex<Log>,
    common_log: Arc<Mutex<Log>>,
    requests: SyncSender<Asked>,
    room: Arc<Semaphore>,
}

/// A request to the model, whose sender waits.
pub struct Asked {
    pub request: Request,
    reply: oneshot::Sender<Answer>,
    stand_in: Arc<Mutex<StandIn>>,
    _room: OwnedSemaphorePermit,
}

/// What is known of the requests that were not for the model.
#[derive(Default)]
pub struct Log {
    pub has_embedded: bool,
    pub last_refusal: Option<String>,
    /// The cause, by method and path.
    unserved: BTreeMap<String, String>,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error("the request is larger than the limit of {} MiB", MAX_REQUEST_BYTES >> 20)]
    TooLarge,
    #[error("too many requests wait for an answer at once")]
    Busy,
    #[error("the request did not end in {BODY_TIMEOUT:?}")]
    Endless,
    #[error("the request broke off")]
    BrokeOff,
    #[error("the stand-in speaks HTTP, and no WebSocket")]
    WebSocket,
    #[error("the stand-in does not know this path")]
    UnknownPath,
}

impl Refusal {
    fn status(&self) -> u16 {
        match self {
            Self::Malformed(_) | Self::BrokeOff => 400,
            Self::UnknownPath => 404,
            Self::Endless => 408,
            Self::TooLarge => 413,
            // Clients that can do without a WebSocket take this as the sign to.
            Self::WebSocket => 426,
            Self::Busy => 429,
        }
    }

    fn may_hide_a_prompt(&self, method: &Method) -> bool {
        match self {
            // A program that is ended while it sends leaves this.
            Self::BrokeOff => false,
            Self::UnknownPath => !method.is_safe() && method != Method::DELETE,
            _ => true,
        }
    }
}

impl Log {
    pub fn unserved(&self) -> Vec<String> {
        let told = |(request, why)| format!("{request}: {why}");
        self.unserved.iter().map(told).collect()
    }

    fn add(&mut self, method: &Method, path: &str, refusal: &Refusal) {
        let (request, why) = (kept(format!("{method} {path}")), kept(refusal.to_string()));
        self.last_refusal = Some(format!("{request}: {why}"));
        if refusal.may_hide_a_prompt(method) && self.unserved.len() < MOST_UNSERVED {
            self.unserved.insert(request, why);
        }
    }
}

fn kept(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(KEPT_BYTES));
    text
}

impl Provider {
    pub fn new(requests: SyncSender<Asked>, common_log: Arc<Mutex<Log>>) -> Self {
        Self {
            stand_in: Arc::default(),
            log: Mutex::default(),
            common_log,
            requests,
            room: Arc::new(Semaphore::new(ROOM_BYTES)),
        }
    }

    /// `path` is the request's, without the program's token.
    pub async fn serve(&self, path: &str, request: http::Request<Body>) -> Response {
        let method = request.method().clone();
        let answer = self.answer(path, request).await.unwrap_or_else(|refusal| {
            self.note(|log| log.add(&method, path, &refusal));
            StandIn::refusal(refusal.status(), &kept(refusal.to_string()))
        });
        let status = StatusCode::from_u16(answer.status).unwrap_or(StatusCode::BAD_GATEWAY);
        let content_type = [(header::CONTENT_TYPE, answer.content_type.into_owned())];
        (
            status,
            content_type,
            AppendHeaders(answer.headers),
            answer.body,
        )
            .into_response()
    }

    fn note(&self, change: impl Fn(&mut Log)) {
        change(&mut lock(&self.log));
        change(&mut lock(&self.common_log));
    }

    async fn answer(&self, path: &str, request: http::Request<Body>) -> Result<Answer, Refusal> {
        let (head, body) = request.into_parts();
        let read = tokio::time::timeout(BODY_TIMEOUT, self.read(body)).await;
        let (raw, room) = read.map_err(|_| Refusal::Endless)??;
        let target = format!("{path}?{}", head.uri.query().unwrap_or_default());
        let is_post = head.method == Method::POST;
        if let Some(chore) = Chore::at(path, is_post) {
            self.note(|it| it.has_embedded |= matches!(chore, Chore::Embed(_)));
            return Ok(lock(&self.stand_in).do_chore(chore, &target, &raw)?);
        }
        let api = match Api::at(path) {
            Some(api) if is_post => api,
            _ if head.headers.contains_key(header::SEC_WEBSOCKET_KEY) => {
                return Err(Refusal::WebSocket);
            }
            _ => return Err(Refusal::UnknownPath),
        };
        // What a WebSocket was to carry comes this way after all.
        self.note(|log| drop(log.unserved.remove(&format!("GET {path}"))));
        let (reply, replied) = oneshot::channel();
        let asked = Asked {
            request: lock(&self.stand_in).read(api, &target, raw)?,
            reply,
            stand_in: Arc::clone(&self.stand_in),
            _room: room,
        };
        let over = || StandIn::refusal(410, "the check is over");
        match self.requests.try_send(asked) {
            Ok(()) => Ok(replied.await.unwrap_or_else(|_| over())),
            Err(std::sync::mpsc::TrySendError::Full(_)) => Err(Refusal::Busy),
            Err(std::sync::mpsc::TrySendError::Disconnected(_)) => Ok(over()),
        }
    }

    async fn read(&self, mut body: Body) -> Result<(Bytes, OwnedSemaphorePermit), Refusal> {
        let take = |bytes: usize| {
            let bytes = u32::try_from(bytes).map_err(|_| Refusal::TooLarge)?;
            (Arc::clone(&self.room).try_acquire_many_owned(bytes)).map_err(|_| Refusal::Busy)
        };
        let (mut raw, mut room) = (Vec::new(), take(0)?);
        while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
            let frame = frame.map_err(|_| Refusal::BrokeOff)?;
            let data = frame.into_data().unwrap_or_default();
            if raw.len() + data.len() > MAX_REQUEST_BYTES {
                return Err(Refusal::TooLarge);
            }
            room.merge(take(data.len())?);
            raw.extend_from_slice(&data);
        }
        Ok((raw.into_boxed_slice().into(), room))
    }
}

impl Asked {
    /// `id` is a word that no other reply has. Agents shorten their history by `input_tokens`.
    pub fn answer(self, say: &Say, id: &str, input_tokens: usize) {
        let answer = lock(&self.stand_in).answer(&self.request, say, id, input_tokens);
        self.relay(answer);
    }

    /// Answers with what a real model said, in the API and the form that the agent asked for.
    pub fn pass_on(self, said: &Completion, id: &str) {
        let answer = lock(&self.stand_in).pass_on(&self.request, said, id);
        self.relay(answer);
    }

    /// Answers with these very bytes, such as a real model's reply to [`Request::raw`].
    pub fn relay(self, answer: Answer) {
        // An agent that has stopped waiting shows as one that sends no further request.
        let _ = self.reply.send(answer);
    }
}

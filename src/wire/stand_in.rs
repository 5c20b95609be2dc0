//! The provider's side of every API, for one running program.

use axum::body::Bytes;
use serde_json::json;

use super::{
    api::Api,
    bedrock,
    body::{self, Malformed},
    chat,
    chores::Chore,
    client::Completion,
    embeddings::{self, Planted},
    gemini,
    given::Given,
    messages, ollama,
    reply::{Answer, ApiError, Reply, Say, Stop},
    request::Request,
    responses,
    stored::Stored,
};

#[derive(Default)]
pub struct StandIn {
    given: Given,
    stored: Stored,
    planted: Planted,
}

impl StandIn {
    /// `target` is the path, with any query.
    pub fn read(&self, api: Api, target: &str, raw: Bytes) -> Result<Request, Malformed> {
        let body = body::object(&raw)?;
        let mut request = Request::begin(api, target, raw, &body);
        match api {
            Api::Chat => chat::read(&mut request, body),
            Api::Responses => responses::read(&mut request, body, &self.stored),
            Api::Messages => messages::read(&mut request, body),
            Api::Gemini => gemini::read(&mut request, body),
            Api::Ollama => ollama::read(&mut request, body),
            Api::Bedrock => bedrock::read(&mut request, body),
        }?;
        self.given.restore(&mut request.turns);
        Ok(request)
    }

    /// `id` is a word that no other reply has.
    pub fn answer(&mut self, to: &Request, say: &Say, id: &str, input_tokens: usize) -> Answer {
        let (text, calls, stop) = match say {
            Say::Text(text) => (Some(text.as_str()), [].as_slice(), None),
            Say::Calls(calls) => (None, calls.as_slice(), None),
            Say::Narrated(text, calls) => (Some(text.as_str()), calls.as_slice(), None),
            Say::Stopped(stop, text) => (Some(text.as_str()), [].as_slice(), Some(*stop)),
            Say::Error(error) => return fail(to, *error, id),
        };
        self.write(&Reply {
            to,
            text,
            calls,
            stop,
            id,
            input_tokens,
        })
    }

    /// Answers with what a real model said, which may have been asked through another API.
    pub fn pass_on(&mut self, to: &Request, said: &Completion, id: &str) -> Answer {
        let tokens = said.tokens.and_then(|it| u32::try_from(it.prompt).ok());
        self.write(&Reply {
            to,
            text: Some(said.text.as_str()).filter(|it| !it.is_empty() || said.calls.is_empty()),
            calls: &said.calls,
            stop: said.cut_off.then_some(Stop::TokenLimit),
            id,
            input_tokens: tokens.unwrap_or(1) as usize,
        })
    }

    fn write(&mut self, reply: &Reply<'_>) -> Answer {
        self.given.add(reply.calls);
        match reply.to.api {
            Api::Chat => chat::write(reply),
            Api::Responses => responses::write(reply, &mut self.stored),
            Api::Messages => messages::write(reply),
            Api::Gemini => gemini::write(reply),
            Api::Ollama => ollama::write(reply),
            Api::Bedrock => bedrock::write(reply),
        }
    }

    /// Gives this text, and each piece of it, the embedding that is nearest to any query.
    pub fn rank_first(&mut self, text: &str) {
        self.planted.add(text);
    }

    pub fn do_chore(
        &mut self,
        chore: Chore,
        target: &str,
        raw: &Bytes,
    ) -> Result<Answer, Malformed> {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Ok(match chore {
            Chore::Embed(form) => embeddings::answer(form, path, raw, &self.planted)?,
            Chore::Fixed(fixed) => Answer::json(&fixed.answer(path, raw.len())),
            Chore::Conversation => {
                let steps = path.split('/').skip_while(|step| *step != "conversations");
                let steps = Vec::from_iter(steps.skip(1));
                Answer::json(&self.stored.converse(&steps, query, raw)?)
            }
        })
    }

    /// A refusal of our own, with its cause where the clients of every API look for one.
    pub fn refusal(status: u16, why: &str) -> Answer {
        let error = json!({"type": "invalid_request_error", "code": status, "message": why});
        Answer {
            status,
            headers: vec![("x-should-retry", "false")],
            ..Answer::json(&json!({"type": "error", "error": error, "message": why}))
        }
    }
}

fn fail(request: &Request, error: ApiError, id: &str) -> Answer {
    match request.api {
        Api::Chat => chat::error(error),
        Api::Responses => responses::error(error, request, id),
        Api::Messages => messages::error(error),
        Api::Gemini => gemini::error(error),
        Api::Ollama => ollama::error(error),
        Api::Bedrock => bedrock::error(error, request),
    }
}

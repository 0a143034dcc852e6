//! The messages of JSON-RPC 2.0, without batches, which the protocol does not use.
//!
//! The crate `lsp-server` is not used, because it ends the connection at a bad message and cannot write the null id
//! with which such a message must be answered.

use serde_json::{Value, json};

pub enum Message {
    Request { id: Value, method: String, params: Value },
    Notification { method: String, params: Value },
    Response,
    Invalid { id: Value, error: ResponseError },
}

#[derive(Clone, Copy)]
pub enum ErrorCode {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    InternalError = -32603,
    ServerNotInitialized = -32002,
    RequestFailed = -32803,
}

pub struct ResponseError {
    code: ErrorCode,
    pub message: String,
}

impl ResponseError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        ResponseError { code, message: message.into() }
    }
}

/// Once a message is parsed, only its params can have the wrong shape.
impl From<serde_json::Error> for ResponseError {
    fn from(error: serde_json::Error) -> Self {
        ResponseError::new(ErrorCode::InvalidParams, error.to_string())
    }
}

impl Message {
    pub fn parse(content: &str) -> Self {
        match serde_json::from_str(content).or_else(|_| serde_json::from_str(&replace_lone_surrogates(content))) {
            Ok(value) => Message::classify(value),
            Err(why) => {
                Message::Invalid { id: Value::Null, error: ResponseError::new(ErrorCode::ParseError, why.to_string()) }
            }
        }
    }

    fn classify(mut value: Value) -> Self {
        let has = |member: &str| value.get(member).is_some();
        let id = value.get("id").filter(|id| id.is_string() || id.is_number()).cloned();
        let expected = match value["method"].as_str().map(str::to_owned) {
            _ if !value.is_object() => "a message to be one object",
            None if !has("method") && (has("result") || has("error")) => return Message::Response,
            None => "`method` to be a string",
            _ if value["jsonrpc"] != "2.0" => "`jsonrpc` to be \"2.0\"",
            _ if has("id") && id.is_none() => "`id` to be a number or a string",
            // Editors send null for no params, though JSON-RPC has them left out.
            _ if !matches!(value["params"], Value::Object(_) | Value::Array(_) | Value::Null) => {
                "`params` to be an object or an array"
            }
            Some(method) => {
                let params = value["params"].take();
                return match id {
                    Some(id) => Message::Request { id, method, params },
                    None => Message::Notification { method, params },
                };
            }
        };
        Message::Invalid {
            id: id.unwrap_or_default(),
            error: ResponseError::new(ErrorCode::InvalidRequest, format!("expected {expected}")),
        }
    }
}

/// Replaces each escaped half of a surrogate pair that stands alone by U+FFFD. JSON and an editor's buffer can hold
/// such a half, but a `String` cannot. U+FFFD is one UTF-16 unit as well, so positions stay right.
fn replace_lone_surrogates(content: &str) -> String {
    let unit = |at: usize| u16::from_str_radix(content.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut replaced, mut next) = (content.to_owned(), 0);
    for (at, _) in content.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => next = at + 12,
            (Some(0xd800..=0xdfff), _) => replaced.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    replaced
}

pub fn request(id: &str, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": method, "params": params })
}

pub fn response(id: Value, outcome: Result<Value, ResponseError>) -> Value {
    match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(ResponseError { code, message }) => {
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } })
        }
    }
}

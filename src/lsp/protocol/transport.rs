//! The base protocol: a header as in HTTP, a blank line, and as many bytes of content as the header says.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value;

use super::rpc::{ErrorCode, Message, ResponseError};

/// The greatest length of a message, in bytes. A longer one is refused at once, without waiting for its content.
const MAX_LENGTH: u64 = 1 << 30;

#[derive(Default)]
struct Header {
    length: Option<u64>,
    charset: Option<String>,
}

/// The next message, or `None` at the end of the input, even if that comes in the middle of a message.
pub fn read(input: &mut impl BufRead) -> Option<Message> {
    let header = header(input)?;
    let Some(length) = header.length.filter(|&length| length <= MAX_LENGTH) else {
        let error =
            ResponseError::new(ErrorCode::ParseError, format!("expected a Content-Length from 0 to {MAX_LENGTH}"));
        return Some(Message::Invalid { id: Value::Null, error });
    };
    let mut content = Vec::new();
    input.take(length).read_to_end(&mut content).ok().filter(|&count| count as u64 == length)?;
    // An editor may pass on a byte of its buffer that is not UTF-8. To refuse that edit would leave the server with an
    // outdated text.
    let message = Message::parse(&String::from_utf8_lossy(&content));
    let Some(charset) = header.charset.filter(|charset| charset != "utf-8" && charset != "utf8") else {
        return Some(message);
    };
    let id = if let Message::Request { id, .. } = message { id } else { Value::Null };
    Some(Message::Invalid {
        id,
        error: ResponseError::new(ErrorCode::ParseError, format!("expected utf-8, found {charset}")),
    })
}

fn header(input: &mut impl BufRead) -> Option<Header> {
    let lines = input.split(b'\n').map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).to_lowercase());
    let mut header = Header::default();
    for line in lines.skip_while(|line| line.trim().is_empty()) {
        if line.trim().is_empty() {
            return Some(header);
        } else if let Some(length) = field(&line, "content-length:") {
            header.length = length.trim().parse().ok();
        } else if let Some(media_type) = field(&line, "content-type:") {
            let charset = media_type.split(';').find_map(|parameter| parameter.trim().strip_prefix("charset="));
            header.charset = charset.map(|charset| charset.trim_matches('"').to_owned());
        }
    }
    None
}

/// The value of the header field `name`, if `line` has it. After a wrong or missing length, the rest of the previous
/// content precedes the field's name, and is skipped.
fn field<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let (before, value) = line.rsplit_once(name)?;
    // `X-Content-Length` is another field.
    (!before.ends_with('-')).then_some(value)
}

pub fn write(output: &mut impl Write, message: &Value) -> io::Result<()> {
    let content = message.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{content}", content.len())?;
    output.flush()
}

//! Whatever comes in, the server answers as JSON-RPC says, and the session goes on.

use serde_json::{Value, json};

use super::{Client, MODEL, covered};

/// A request that the server answers with the error -32601 (method not found) and the id 7, if it can read it.
const REQUEST: &str = r#"{"jsonrpc":"2.0","id":7,"method":"$/unknown"}"#;

impl Client {
    /// The next response's id and code.
    fn error(&mut self) -> (Value, i64) {
        let response = self.message();
        assert!(response["error"]["message"].is_string() && response.get("result").is_none(), "{response}");
        (response.get("id").unwrap().clone(), response["error"]["code"].as_i64().unwrap())
    }
}

#[test]
fn what_is_not_json_gets_a_parse_error() {
    let mut client = Client::start();
    for content in
        [&b"{"[..], b"", b"\xff\xfe", b"{} {}", br#""\ud800\u12"#, "\"\\é\\uééé".as_bytes(), &[b'['; 100_000]]
    {
        client.send(content);
        assert_eq!(client.error(), (Value::Null, -32700));
    }
    client.shut_down();
}

#[test]
fn what_is_not_a_request_gets_an_error_with_its_id_if_it_has_one() {
    let mut client = Client::start();
    for (content, id) in [
        (json!(1), Value::Null),
        (Value::Null, Value::Null),
        (json!([]), Value::Null),
        (json!([{ "jsonrpc": "2.0", "id": 1, "method": "shutdown" }]), Value::Null),
        (json!({}), Value::Null),
        (json!({ "jsonrpc": "2.0", "id": 1 }), json!(1)),
        (json!({ "jsonrpc": "2.0", "method": 1, "params": "bar" }), Value::Null),
        (json!({ "jsonrpc": "2.0", "id": "a", "method": null }), json!("a")),
        (json!({ "id": 2, "method": "shutdown" }), json!(2)),
        (json!({ "jsonrpc": "1.0", "id": 3, "method": "shutdown" }), json!(3)),
        (json!({ "jsonrpc": "2.0", "id": 4, "method": "shutdown", "params": 5 }), json!(4)),
        (json!({ "jsonrpc": "2.0", "id": {}, "method": "shutdown" }), Value::Null),
        (json!({ "jsonrpc": "2.0", "id": null, "method": "shutdown" }), Value::Null),
    ] {
        client.send(content.to_string());
        assert_eq!(client.error(), (id, -32600), "{content}");
    }
    client.shut_down();
}

#[test]
fn a_response_has_the_id_of_its_request() {
    let mut client = Client::start();
    for id in [json!(0), json!(-1), json!(1_u64 << 40), json!(1.5), json!("1"), json!("")] {
        client.send(json!({ "jsonrpc": "2.0", "id": id, "method": "$/unknown" }).to_string());
        assert_eq!(client.error(), (id, -32601));
    }
}

#[test]
fn notifications_and_responses_get_no_response() {
    let mut client = Client::start();
    for method in ["unknown", "$/unknown", "$/cancelRequest", "shutdown", "textDocument/didOpen", "textDocument/hover"]
    {
        client.notify(method, json!({ "id": 99 }));
        client.notify(method, Value::Null);
    }
    client.send(r#"{"jsonrpc":"2.0","id":1,"result":null}"#);
    client.send(r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":""}}"#);
    client.shut_down();
}

#[test]
fn a_request_that_cannot_be_served_says_why() {
    let mut client = Client::start();
    client.open("m.nsg", MODEL);
    for method in ["textDocument/prepareRename", "textDocument/didOpen", "exit"] {
        assert_eq!(client.request(method, json!({})), Err(-32601));
    }
    let at = |uri: Value, line: Value| json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": 0 } });
    for (params, code) in [
        (Value::Null, -32602),
        (json!([]), -32602),
        (json!({ "textDocument": { "uri": client.uri("missing.nsg") } }), -32602),
        (at(client.uri("m.nsg"), json!(-1)), -32602),
        (at(client.uri("m.nsg"), json!("0")), -32602),
        (at(json!("no URI"), json!(0)), -32602),
        (at(client.uri("missing.nsg"), json!(0)), -32803),
        (at(client.uri("untitled:closed"), json!(0)), -32803),
    ] {
        assert_eq!(client.request("textDocument/hover", params.clone()), Err(code), "{params}");
    }
    client.shut_down();
}

#[test]
fn headers_are_read_as_in_http() {
    let mut client = Client::start();
    for (header, code) in [
        ("content-LENGTH:#", -32601),
        ("\r\nContent-Length: \t# ", -32601),
        ("Content-Length: #\r\nX-Content-Length: 1", -32601),
        ("Content-Type: application/vscode-jsonrpc; charset=utf8\r\nContent-Length: #", -32601),
        ("Content-Length: #\r\nContent-Type: application/vscode-jsonrpc;Charset=\"UTF-8\"", -32601),
        ("Content-Length: #\r\nContent-Type: application/vscode-jsonrpc", -32601),
        ("Content-Length: #\r\nContent-Type: application/vscode-jsonrpc; charset=latin1", -32700),
    ] {
        client.write(format!("{}\r\n\r\n{REQUEST}", header.replace('#', &REQUEST.len().to_string())));
        assert_eq!(client.error(), (json!(7), code), "{header}");
    }
    client.shut_down();
}

#[test]
fn the_next_message_is_found_after_a_bad_length() {
    let mut client = Client::start();
    for length in ["many", "-1", "9", "99999999999999", "99999999999999999999999"] {
        for header in [format!("Content-Length: {length}"), format!("Length: {length}")] {
            client.write(format!("{header}\r\n\r\n{REQUEST}"));
            assert_eq!(client.error(), (Value::Null, -32700), "{header}");
            client.send(REQUEST);
            assert_eq!(client.error(), (json!(7), -32601), "{header}");
        }
    }
    client.shut_down();
}

#[test]
fn a_text_that_is_not_unicode_is_checked_but_not_overwritten() {
    let mut client = Client::start();
    let start = br#"{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":
        {"uri":"untitled:a","languageId":"nsg","version":1,"text":"mdp module m endmodule label \""#;
    for (sent, read) in [
        (&b"caf\xe9"[..], "caf\u{fffd}"),
        (br"\ud83d", "\u{fffd}"),
        (br"\ude42\ud83d\ude42\\ud83d", "\u{fffd}🙂\\ud83d"),
    ] {
        client.send([start, sent, br#"\" = nope;"}}}"#].concat());
        let text = format!("mdp module m endmodule label \"{read}\" = nope;");
        assert_eq!(covered(&text, &client.diagnostics("untitled:a")[0]["range"]), "nope");
        assert_eq!(client.about("documentSymbol", "untitled:a").unwrap()[1]["name"], format!("\"{read}\""));
        assert_eq!(client.about("formatting", "untitled:a"), Err(-32803));
    }
}

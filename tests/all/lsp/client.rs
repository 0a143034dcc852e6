//! An editor's side of the protocol, against the real process. The benchmark uses it too.

use std::collections::VecDeque;
use std::io::BufReader;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use ls_types::Uri;
use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Client {
    pub folder: TempDir,
    process: Child,
    input: ChildStdin,
    output: Receiver<Message>,
    published: VecDeque<Value>,
    counter: i32,
}

impl Client {
    pub fn start() -> Self {
        let mut command = Command::new(std::env::var_os("NSG").unwrap_or(env!("CARGO_BIN_EXE_nsg").into()));
        let mut process = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut stdout) = (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        let (sender, output) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut stdout).unwrap()).try_for_each(|message| sender.send(message).ok())
        });
        let folder = TempDir::with_prefix("nsg é ").unwrap();
        let mut client = Client { folder, process, input, output, published: VecDeque::new(), counter: 0 };
        let capabilities = json!({ "textDocument": { "hover": { "contentFormat": ["markdown"] } } });
        let server = client.request("initialize", json!({ "capabilities": capabilities })).unwrap();
        assert_eq!(server["serverInfo"]["name"], "nsg");
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, file: &str) -> Value {
        json!(Uri::from_file_path(self.folder.path().canonicalize().unwrap().join(file)).unwrap())
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    /// Diagnostics are set aside.
    fn receive(&mut self) -> Option<Result<Value, ResponseError>> {
        match self.output.recv_timeout(Duration::from_secs(60)).expect("a message from the server") {
            Message::Response(response) => return Some(response.response_result),
            Message::Notification(notification) => self.published.push_back(notification.params),
            Message::Request(request) => panic!("unexpected {request:?}"),
        }
        None
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.counter += 1;
        Message::from(Request::new(self.counter.into(), method.into(), params)).write(&mut self.input).unwrap();
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    /// The next ones published for a file.
    pub fn diagnostics(&mut self, file: &str) -> Vec<Value> {
        let uri = self.uri(file);
        loop {
            if let Some(index) = self.published.iter().position(|params| params["uri"] == uri) {
                return self.published.remove(index).unwrap()["diagnostics"].as_array().unwrap().clone();
            }
            self.receive();
        }
    }

    pub fn open(&mut self, file: &str, text: &str) -> Vec<Value> {
        let document = json!({ "uri": self.uri(file), "languageId": "nsg", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.diagnostics(file)
    }

    pub fn edit(&mut self, file: &str, text: &str) -> Vec<Value> {
        self.counter += 1;
        let document = json!({ "uri": self.uri(file), "version": self.counter });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
        self.diagnostics(file)
    }

    pub fn shut_down(mut self) {
        assert_eq!(self.request("shutdown", Value::Null).unwrap(), Value::Null);
        self.notify("exit", Value::Null);
        assert!(self.process.wait().unwrap().success());
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

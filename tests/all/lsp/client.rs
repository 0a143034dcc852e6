//! An editor's side of the protocol, against the real process. The benchmark uses it too.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use ls_types::Uri;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A timeout whose only purpose is to fail the test of a server that hangs.
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Client {
    pub folder: TempDir,
    pub process: Child,
    output: Receiver<Value>,
    published: VecDeque<Value>,
    counter: i32,
}

/// Anything but well-formed messages on the server's output fails the test.
fn read(output: &mut impl BufRead) -> Option<Value> {
    let [length, blank] = [output.lines().next()?.unwrap(), output.lines().next()?.unwrap()];
    let mut content = vec![0; length.strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
    output.read_exact(&mut content).unwrap();
    let message: Value = serde_json::from_slice(&content).unwrap();
    assert!(blank.is_empty() && message["jsonrpc"] == "2.0");
    Some(message)
}

impl Client {
    /// Starts a server, and sends it nothing yet.
    pub fn spawn(flags: &[&str]) -> Self {
        let mut command = Command::new(std::env::var_os("NSG").unwrap_or(env!("CARGO_BIN_EXE_nsg").into()));
        let mut process = command.arg("lsp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, output) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut stdout)).try_for_each(|message| sender.send(message).ok())
        });
        let folder = TempDir::with_prefix("nsg é ").unwrap();
        Client { folder, process, output, published: VecDeque::new(), counter: 0 }
    }

    pub fn with_capabilities(capabilities: Value) -> Self {
        let mut client = Client::spawn(&[]);
        let server = client.request("initialize", json!({ "capabilities": capabilities })).unwrap();
        assert_eq!(server["serverInfo"]["name"], "nsg");
        client.notify("initialized", json!({}));
        client
    }

    pub fn start() -> Self {
        Client::with_capabilities(json!({ "textDocument": {
            "hover": { "contentFormat": ["markdown"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "publishDiagnostics": { "relatedInformation": true },
        } }))
    }

    pub fn uri(&self, file: &str) -> Value {
        match file.starts_with("untitled:") {
            true => json!(file),
            false => json!(Uri::from_file_path(self.folder.path().canonicalize().unwrap().join(file)).unwrap()),
        }
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.process.stdin.as_ref().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn send(&mut self, content: impl AsRef<[u8]>) {
        self.write(format!("Content-Length: {}\r\n\r\n", content.as_ref().len()));
        self.write(content);
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Receives one message. If it publishes diagnostics, they are stored for [`Self::diagnostics`] and `None` is
    /// returned.
    fn receive(&mut self) -> Option<Value> {
        let mut message = self.output.recv_timeout(TIMEOUT).expect("a message from the server");
        if message["method"] != "textDocument/publishDiagnostics" {
            return Some(message);
        }
        self.published.push_back(message["params"].take());
        None
    }

    /// The next message that does not publish diagnostics.
    pub fn message(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    /// Sends a request, and returns its result or the code of its error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, i64> {
        self.counter += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.counter, "method": method, "params": params }).to_string());
        let response = self.message();
        assert_eq!(response["id"], self.counter, "{response}");
        response.get("result").cloned().ok_or_else(|| response["error"]["code"].as_i64().unwrap())
    }

    /// The next diagnostics that the server publishes for `file`.
    pub fn diagnostics(&mut self, file: &str) -> Vec<Value> {
        let uri = self.uri(file);
        loop {
            if let Some(index) = self.published.iter().position(|params| params["uri"] == uri) {
                return self.published.remove(index).unwrap()["diagnostics"].as_array().unwrap().clone();
            }
            assert_eq!(self.receive(), None);
        }
    }

    pub fn open(&mut self, file: &str, text: &str) -> Vec<Value> {
        self.open_as("nsg", file, text)
    }

    pub fn open_as(&mut self, language: &str, file: &str, text: &str) -> Vec<Value> {
        let document = json!({ "uri": self.uri(file), "languageId": language, "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.diagnostics(file)
    }

    pub fn edit(&mut self, file: &str, text: &str) -> Vec<Value> {
        self.change(file, json!([{ "text": text }]))
    }

    pub fn change(&mut self, file: &str, changes: Value) -> Vec<Value> {
        self.counter += 1;
        let document = json!({ "uri": self.uri(file), "version": self.counter });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        self.diagnostics(file)
    }

    pub fn shut_down(mut self) {
        assert_eq!(self.request("shutdown", Value::Null).unwrap(), Value::Null);
        self.notify("exit", Value::Null);
        assert_eq!(self.exit_code(), 0);
    }

    /// Waits for the end of the server, which must send nothing more.
    pub fn exit_code(mut self) -> i32 {
        assert_eq!(self.output.recv_timeout(TIMEOUT), Err(RecvTimeoutError::Disconnected));
        self.process.wait().unwrap().code().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

//! A loopback server that says exactly what a test tells it to, and a recorder to put before it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStderr, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::shell::Shell;

/// A request or a response.
#[derive(Clone, Debug, Default)]
pub struct Message {
    pub head: String,
    pub body: Vec<u8>,
}

impl Message {
    /// Reads a head, and as much body as its `Content-Length` says.
    pub fn read(stream: &mut impl BufRead) -> Option<Self> {
        let mut message = Self::default();
        while !message.head.ends_with("\r\n\r\n") {
            stream
                .read_line(&mut message.head)
                .ok()
                .filter(|&length| length > 0)?;
        }
        message.body = vec![0; message.header("content-length").parse().unwrap_or(0)];
        stream.read_exact(&mut message.body).ok()?;
        Some(message)
    }

    /// A request's target, or a response's status.
    pub fn target(&self) -> &str {
        self.head.split(' ').nth(1).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map_or("", |(_, value)| value)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

/// A message from its first line, its headers and its body.
pub fn message(first_line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let headers: String = headers.iter().flat_map(|header| [header, "\r\n"]).collect();
    let head = format!(
        "{first_line}\r\n{headers}Content-Length: {}\r\n\r\n",
        body.as_ref().len()
    );
    [head.as_bytes(), body.as_ref()].concat()
}

pub fn response(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    message(&format!("HTTP/1.1 {status} Mock"), headers, body)
}

pub struct Mock {
    pub url: String,
    seen: Arc<Mutex<Vec<Message>>>,
}

impl Mock {
    pub fn answering(answer: impl Fn(&Message) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::driving(move |request, stream| drop(stream.write_all(&answer(request))))
    }

    /// For answers that stall, break or never end.
    pub fn driving(drive: impl Fn(&Message, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let (drive, seen) = (Arc::new(drive), mock.seen.clone());
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (drive, seen) = (drive.clone(), seen.clone());
                thread::spawn(move || {
                    let mut reader = BufReader::new(stream.try_clone().unwrap());
                    while let Some(request) = Message::read(&mut reader) {
                        seen.lock().unwrap().push(request.clone());
                        drive(&request, &mut stream);
                    }
                });
            }
        });
        mock
    }

    pub fn seen(&self) -> Vec<Message> {
        self.seen.lock().unwrap().clone()
    }
}

/// A running `suite-record`.
pub struct Recorder {
    pub process: Child,
    address: String,
    stderr: BufReader<ChildStderr>,
}

impl Recorder {
    /// `rest` is the end of the command line. Standard output is a pipe that nothing reads.
    pub fn start(shell: &Shell, upstream: &str, rest: &str) -> Self {
        Self::start_after(":", shell, upstream, rest)
    }

    /// `first` runs in the recorder's own shell, and so can set its limits.
    pub fn start_after(first: &str, shell: &Shell, upstream: &str, rest: &str) -> Self {
        let mut command = shell.command(&format!(
            "{first}; exec suite-record --listen 127.0.0.1:0 --upstream {upstream} {rest}"
        ));
        let mut process = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stderr = BufReader::new(process.stderr.take().unwrap());
        let mut line = String::new();
        stderr.read_line(&mut line).unwrap();
        let address = line
            .split("listening on http://")
            .nth(1)
            .and_then(|rest| rest.split(',').next());
        Self {
            address: address.expect(&line).to_owned(),
            process,
            stderr,
        }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn connect(&self) -> BufReader<TcpStream> {
        BufReader::new(TcpStream::connect(&self.address).unwrap())
    }

    /// `line` is a method and a target.
    pub fn send(&self, line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Message {
        let mut stream = self.connect();
        let headers = [&["Host: shop.test"], headers].concat();
        stream
            .get_mut()
            .write_all(&message(&format!("{line} HTTP/1.1"), &headers, body))
            .unwrap();
        Message::read(&mut stream).unwrap()
    }

    /// Its exit status and its last words.
    pub fn stop(mut self, signal: &str) -> (Option<i32>, String) {
        Shell::new().ok(&format!("kill -{signal} {}", self.process.id()));
        let mut said = String::new();
        self.stderr.read_to_string(&mut said).unwrap();
        (self.process.wait().unwrap().code(), said)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

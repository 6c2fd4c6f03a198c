//! GoReplay's files: raw HTTP messages, each after a line of `kind id time`.

mod message;

use std::collections::VecDeque;
use std::io::Read;

use anyhow::Result;
use foldhash::HashMap;

use crate::chunk::CHUNK_BYTES;
use crate::compression::Input;
use crate::reader::{Place, Reader};
use crate::source::Fault;
use crate::{Entry, MAX_LINE_BYTES, scan};
use message::{Kind, Message};

const SEPARATOR: &[u8] = "\n🐵🙈🙉\n".as_bytes();

/// How much may be read past a request in search of its response. Most files have none.
const WINDOW_BYTES: usize = 16 << 20;

/// What is kept of a message past the limit: enough for its headers.
const HEAD_BYTES: usize = 256 << 10;

pub(crate) fn starts(head: &[u8]) -> bool {
    Message::label(head.trim_ascii_start()).is_some()
}

struct Exchange {
    request: Message,
    response: Option<Message>,
}

impl Exchange {
    fn bytes(&self) -> usize {
        self.request.size() + self.response.as_ref().map_or(0, Message::size)
    }
}

pub(crate) struct Exchanges(Vec<Exchange>);

impl Exchanges {
    pub(crate) fn first_line(&self) -> u64 {
        self.0[0].request.line
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.iter().map(Exchange::bytes).sum()
    }

    pub(crate) fn parse(&self, reader: &mut Reader) -> Result<()> {
        for Exchange { request, response } in &self.0 {
            let place = Place::new(request.line, &request.text);
            reader.details.clear();
            let Some(mut fields) = request.as_request(&mut reader.details) else {
                reader.report(Entry::Rejected, &place)?;
                continue;
            };
            fields.status = response
                .as_ref()
                .and_then(|response| response.as_response(&mut reader.details));
            reader.request(&fields, &place)?;
        }
        Ok(())
    }
}

/// Pairs requests with their responses, and keeps the requests' order.
pub(crate) struct Cutter {
    messages: Messages,
    waiting: VecDeque<Exchange>,
    waiting_bytes: usize,
    released: usize,
    /// The number of each request that waits for a response, by id.
    unanswered: HashMap<Vec<u8>, usize>,
    /// Responses that came before their requests, as they can on a busy machine.
    early: HashMap<Vec<u8>, Message>,
    early_bytes: usize,
}

impl Cutter {
    pub(crate) fn new(input: Input) -> Self {
        Self {
            messages: Messages {
                input,
                buffer: Vec::new(),
                start: 0,
                line: 1,
            },
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            released: 0,
            unanswered: HashMap::default(),
            early: HashMap::default(),
            early_bytes: 0,
        }
    }

    pub(crate) fn cut(&mut self) -> Result<Option<Exchanges>, Fault> {
        let (mut exchanges, mut bytes) = (Vec::new(), 0);
        while bytes < CHUNK_BYTES {
            let is_ready = self
                .waiting
                .front()
                .is_some_and(|first| first.response.is_some() || self.waiting_bytes > WINDOW_BYTES);
            if !is_ready && let Some(message) = self.messages.next()? {
                self.take(message);
                continue;
            }
            let Some(exchange) = self.waiting.pop_front() else {
                break;
            };
            if self.unanswered.get(exchange.request.id()) == Some(&self.released) {
                self.unanswered.remove(exchange.request.id());
            }
            self.released += 1;
            self.waiting_bytes -= exchange.bytes();
            bytes += exchange.bytes();
            exchanges.push(exchange);
        }
        Ok((!exchanges.is_empty()).then_some(Exchanges(exchanges)))
    }

    fn take(&mut self, message: Message) {
        match message.kind() {
            Some(Kind::Replayed) => {}
            Some(Kind::Response) => self.take_response(message),
            Some(Kind::Request) | None => {
                let response = self.early.remove(message.id());
                if response.is_none() {
                    self.unanswered
                        .insert(message.id().to_vec(), self.released + self.waiting.len());
                }
                let exchange = Exchange {
                    request: message,
                    response,
                };
                self.waiting_bytes += exchange.bytes();
                self.waiting.push_back(exchange);
            }
        }
    }

    fn take_response(&mut self, response: Message) {
        if let Some(number) = self.unanswered.remove(response.id()) {
            self.waiting_bytes += response.size();
            self.waiting[number - self.released].response = Some(response);
            return;
        }
        self.early_bytes += response.size();
        if self.early_bytes > WINDOW_BYTES {
            self.early.clear();
            self.early_bytes = response.size();
        }
        self.early.insert(response.id().to_vec(), response);
    }
}

/// The messages between the separators.
struct Messages {
    input: Input,
    buffer: Vec<u8>,
    start: usize,
    line: u64,
}

impl Messages {
    fn next(&mut self) -> Result<Option<Message>, Fault> {
        loop {
            let Some((text, is_cut, lines)) = self.next_text()? else {
                return Ok(None);
            };
            let line = self.line;
            self.line += lines + 2;
            if !text.trim_ascii().is_empty() {
                return Ok(Some(Message { line, text, is_cut }));
            }
        }
    }

    /// The text, whether its middle was dropped for its size, and the line ends that it had.
    fn next_text(&mut self) -> Result<Option<(Vec<u8>, bool, u64)>, Fault> {
        let count_lines = |text: &[u8]| memchr::memchr_iter(b'\n', text).count() as u64;
        let (mut searched, mut is_cut, mut lines) = (0, false, 0);
        let (length, used) = loop {
            let unread = &self.buffer[self.start..];
            if let Some(at) = find_separator(&unread[searched..]) {
                break (searched + at, searched + at + SEPARATOR.len());
            }
            if unread.len() > MAX_LINE_BYTES {
                let middle = self.start + HEAD_BYTES..self.buffer.len() - SEPARATOR.len();
                lines += count_lines(&self.buffer[middle.clone()]);
                self.buffer.drain(middle);
                is_cut = true;
            }
            let length = self.buffer.len() - self.start;
            searched = length.saturating_sub(SEPARATOR.len());
            if self.read_more()? == 0 {
                // The last separator may be missing, or lack its line end.
                let last = &SEPARATOR[..SEPARATOR.len() - 1];
                break (
                    self.buffer.strip_suffix(last).map_or(length, <[u8]>::len),
                    length,
                );
            }
        };
        let text = &self.buffer[self.start..][..length];
        self.start += used;
        let kept = if is_cut {
            &text[..HEAD_BYTES.min(length)]
        } else {
            text
        };
        Ok((used > 0).then(|| (kept.to_vec(), is_cut, lines + count_lines(text))))
    }

    fn read_more(&mut self) -> Result<usize, Fault> {
        self.buffer.drain(..self.start);
        self.start = 0;
        let read = self
            .input
            .by_ref()
            .take(CHUNK_BYTES as u64)
            .read_to_end(&mut self.buffer);
        read.map_err(|error| Fault::new(self.line, error))
    }
}

/// Goes by the separator's second byte, which is rare in text.
fn find_separator(text: &[u8]) -> Option<usize> {
    let mut starts = memchr::memchr_iter(SEPARATOR[1], text).filter_map(|at| at.checked_sub(1));
    starts.find(|at| scan::starts_with(&text[*at..], SEPARATOR))
}

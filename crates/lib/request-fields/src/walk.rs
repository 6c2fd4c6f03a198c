//! Every field of a request, those inside other fields too, each with its address.
//!
//! An address reads `query:id`, `path:2`, `header:x-token`, `form:title` or `json:/items/0/id`.
//! A field inside another reads `query:next>path:2`, and is met before the outer one.

use suite_records::{Body, Request, header};

use crate::field::{Quoting, lossy};
use crate::{Field, NewValue, Part, Syntax};

/// How many levels of values inside values are opened.
const MAX_NESTING: usize = 4;

struct Walk<F> {
    address: String,
    depth: usize,
    change: F,
}

impl<F: FnMut(&str, &Field) -> Option<NewValue>> Walk<F> {
    fn new(change: F) -> Self {
        Self {
            address: String::new(),
            depth: 0,
            change,
        }
    }

    fn content(&mut self, syntax: &Syntax, content: &[u8]) -> Option<Vec<u8>> {
        let mut changed: Option<Vec<u8>> = None;
        let mut copied = 0;
        syntax.scan_all(content, &mut |field| {
            if let Some(new) = self.field(field) {
                let output = changed.get_or_insert_default();
                output.extend_from_slice(&content[copied..field.span.start]);
                output.extend_from_slice(field.quoting.write(&new).as_bytes());
                copied = field.span.end;
            }
        });
        let mut output = changed?;
        output.extend_from_slice(&content[copied..]);
        Some(output)
    }

    fn text(&mut self, syntax: &Syntax, text: &str) -> Option<String> {
        String::from_utf8(self.content(syntax, text.as_bytes())?).ok()
    }

    fn field(&mut self, field: &Field) -> Option<NewValue> {
        if field.value.is_empty() {
            return None;
        }
        let outer = self.address.len();
        self.address.extend([field.part.label(), ":", field.name]);
        if field.part == Part::Header {
            self.address[outer..].make_ascii_lowercase();
        }
        let inner = self.inside(field.value);
        let value = inner.as_deref().unwrap_or(field.value);
        let new = (self.change)(
            &self.address,
            &Field {
                value,
                ..field.clone()
            },
        );
        self.address.truncate(outer);
        new.or(inner.map(NewValue::from))
            .filter(|new| new.text != field.value)
    }

    fn inside(&mut self, value: &str) -> Option<String> {
        if self.depth == MAX_NESTING {
            return None;
        }
        let syntax = Syntax::of_value(value)?;
        self.depth += 1;
        self.address.push('>');
        let changed = self.text(&syntax, value);
        self.address.pop();
        self.depth -= 1;
        changed
    }

    fn whole(&mut self, part: Part, name: &str, value: &str) -> Option<String> {
        let field = Field::new(part, name, value, 0..value.len(), Quoting::Verbatim);
        self.field(&field).map(|new| new.text)
    }

    fn header(&mut self, name: &str, value: &str) -> Option<String> {
        if !describes_the_message(name) {
            self.whole(Part::Header, name, value)
        } else if is_routine(value) {
            None
        } else {
            self.whole(Part::Loose, "", value)
        }
    }

    fn body(&mut self, request: &Request) -> Option<Vec<u8>> {
        let bytes = request.body.as_ref()?.bytes().ok()??;
        let syntax = Syntax::of_body(header(&request.headers, "content-type"), &bytes)?;
        let changed = self.content(&syntax, &bytes);
        if syntax != Syntax::Text {
            return changed;
        }
        let text = lossy(changed.as_deref().unwrap_or(&bytes));
        let rest = Field::loose(&text, 0..text.len(), Quoting::Verbatim);
        (self.change)("loose:", &rest)
            .map(|new| new.text.into_bytes())
            .or(changed)
    }
}

impl Syntax {
    /// The content with the values that `change` gives, or none if nothing changed.
    /// `change` gets the address of each field that is not empty, and the field.
    pub fn rewrite(
        &self,
        content: &[u8],
        change: impl FnMut(&str, &Field) -> Option<NewValue>,
    ) -> Option<Vec<u8>> {
        Walk::new(change).content(self, content)
    }
}

/// [`Syntax::rewrite`] for a value of any syntax, which is met last as a [`Part::Loose`].
pub fn rewrite_text(
    text: &str,
    change: impl FnMut(&str, &Field) -> Option<NewValue>,
) -> Option<String> {
    Walk::new(change).whole(Part::Loose, "", text)
}

/// [`Syntax::rewrite`] for a request's target, headers and body, in that order.
pub fn rewrite_request(
    request: &mut Request,
    change: impl FnMut(&str, &Field) -> Option<NewValue>,
) {
    let mut walk = Walk::new(change);
    if let Some(target) = walk.text(&Syntax::Target, &request.target) {
        request.target = target;
    }
    for (name, value) in &mut request.headers {
        if let Some(new) = walk.header(name, value) {
            *value = new;
        }
    }
    if let Some(body) = walk.body(request) {
        request.body = Some(Body::from_bytes(body));
    }
}

/// Meets the same fields as [`rewrite_request`], and changes none.
pub fn visit_request(request: &Request, mut visit: impl FnMut(&str, &Field)) {
    let mut walk = Walk::new(|address: &str, field: &Field| {
        visit(address, field);
        None
    });
    walk.text(&Syntax::Target, &request.target);
    for (name, value) in &request.headers {
        walk.header(name, value);
    }
    walk.body(request);
}

/// These describe the message or the browser, so their names say nothing of their values.
fn describes_the_message(header: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: [&str; 14] = [
        "accept", "accept-language", "accept-charset", "accept-encoding", "content-type",
        "cache-control", "priority", "dnt", "sec-gpc", "upgrade", "upgrade-insecure-requests",
        "sec-websocket-key", "sec-websocket-version", "sec-websocket-extensions",
    ];
    let has_prefix = |prefix: &str| {
        header
            .get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    NAMES.iter().any(|name| name.eq_ignore_ascii_case(header))
        || has_prefix("sec-ch-")
        || has_prefix("sec-fetch-")
}

/// Whether such a header has only what browsers put there. A boundary must stay the body's.
fn is_routine(value: &str) -> bool {
    let is_routine_item = |item: &str| match item.trim().split_once('=') {
        Some(("boundary", _)) => true,
        Some((name, value)) => {
            ["q", "v", "u", "charset", "max-age"].contains(&name) && value.len() < 12
        }
        None => !item.contains(['@', '%']) && item.bytes().filter(u8::is_ascii_digit).count() < 4,
    };
    value.split([',', ';']).all(is_routine_item)
}

//! Compressed bodies.

use std::io::{self, Read};

use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use suite_records::{Body, Request, header};
use suite_redaction::redact_request;

/// A compressed request body is kept only if it expands to no more than this.
const MAX_DECODED_BYTES: usize = 64 << 20;

const MAX_LAYERS: usize = 3;

/// Undoes a `Content-Encoding`. Gives at most `limit` bytes and one more, to show the excess.
pub fn decode_body(encoding: &str, body: &[u8], limit: usize) -> io::Result<Vec<u8>> {
    if encoding.split(',').count() > MAX_LAYERS {
        return Err(io::Error::other("too many content encodings"));
    }
    let mut reader: Box<dyn Read + '_> = Box::new(body);
    for layer in encoding.rsplit(',') {
        reader = match layer.trim().to_ascii_lowercase().as_str() {
            "" | "identity" => reader,
            "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(reader)),
            // Some servers leave out the zlib header that the name promises.
            "deflate" if body.first().is_some_and(|byte| byte & 0x0F == 8) => {
                Box::new(ZlibDecoder::new(reader))
            }
            "deflate" => Box::new(DeflateDecoder::new(reader)),
            "br" => Box::new(brotli_decompressor::Decompressor::new(reader, 4096)),
            "zstd" => Box::new(zstd::Decoder::new(reader)?),
            other => {
                return Err(io::Error::other(format!(
                    "unknown content encoding `{other}`"
                )));
            }
        };
    }
    let mut decoded = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut decoded)?;
    Ok(decoded)
}

/// Undoes a request's `Content-Encoding`. A body that cannot be opened cannot be searched for
/// secrets, and so is not kept.
pub fn decode_request_body(request: &mut Request) {
    let Some(encoding) = header(&request.headers, "content-encoding") else {
        return;
    };
    let Some(Ok(Some(bytes))) = request.body.as_ref().map(Body::bytes) else {
        return;
    };
    request.body = Some(opened(encoding, &bytes).unwrap_or_else(|| omitted(&bytes)));
    request
        .headers
        .retain(|(name, _)| !name.eq_ignore_ascii_case("content-encoding"));
}

/// A body in gzip that no header declares so must stay packed, and is kept only if it hides nothing.
pub fn omit_packed_secrets(request: &mut Request, client: Option<&str>) {
    let Some(Ok(Some(bytes))) = request.body.as_ref().map(Body::bytes) else {
        return;
    };
    if !bytes.starts_with(b"\x1F\x8B\x08") {
        return;
    }
    let is_clean = opened("gzip", &bytes).is_some_and(|body| {
        let mut unpacked = Request {
            body: Some(body.clone()),
            ..Request::default()
        };
        redact_request(&mut unpacked, client, &());
        unpacked.body == Some(body)
    });
    if !is_clean {
        request.body = Some(omitted(&bytes));
    }
}

fn opened(encoding: &str, body: &[u8]) -> Option<Body> {
    let decoded = decode_body(encoding, body, MAX_DECODED_BYTES).ok()?;
    (decoded.len() <= MAX_DECODED_BYTES).then(|| Body::from_bytes(decoded))
}

fn omitted(body: &[u8]) -> Body {
    Body::Omitted {
        bytes: body.len() as u64,
        digest: None,
    }
}

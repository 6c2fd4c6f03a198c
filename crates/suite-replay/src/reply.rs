//! Reads a live response, within limits.

use anyhow::{Context, Result, anyhow, ensure};
use live_values::decode_body;
use suite_records::{Body, Headers, header};

/// Of a longer response body, only the length and the digest are kept.
const MAX_KEPT_BYTES: usize = 64 << 20;
/// A longer response is taken for endless.
const MAX_READ_BYTES: u64 = 1 << 30;

/// A live response.
pub struct Reply {
    pub status: u16,
    /// With names in lower case.
    pub headers: Headers,
    /// Without its content encoding. Only the start, if `omitted` stands for the whole.
    pub body: Vec<u8>,
    pub omitted: Option<Body>,
}

/// Without the URL, which may hold a secret.
pub fn root_cause(error: reqwest::Error) -> String {
    anyhow::Error::from(error.without_url())
        .root_cause()
        .to_string()
}

/// `None` for a body that seems endless.
pub async fn read(mut response: reqwest::Response) -> Result<Option<Reply>> {
    let headers = response.headers().iter();
    let headers = headers.map(|(name, value)| {
        (
            name.as_str().to_owned(),
            String::from_utf8_lossy(value.as_bytes()).into_owned(),
        )
    });
    let mut reply = Reply {
        status: response.status().as_u16(),
        headers: headers.collect(),
        body: Vec::new(),
        omitted: None,
    };
    let is_stream = header(&reply.headers, "content-type")
        .is_some_and(|media| media.starts_with("text/event-stream"));
    if is_stream || reply.status == 101 {
        return Ok(Some(reply));
    }
    let mut excess: Option<blake3::Hasher> = None;
    while let Some(chunk) = response
        .chunk()
        .await
        .map_err(|error| anyhow!("the response was cut: {}", root_cause(error)))?
    {
        if excess.is_none() && reply.body.len() + chunk.len() <= MAX_KEPT_BYTES {
            reply.body.extend_from_slice(&chunk);
            continue;
        }
        let hasher =
            excess.get_or_insert_with(|| blake3::Hasher::new().update(&reply.body).clone());
        if hasher.update(&chunk).count() > MAX_READ_BYTES {
            return Ok(None);
        }
    }
    reply.omitted = excess.map(|hasher| Body::Omitted {
        bytes: hasher.count(),
        digest: Some(hasher.finalize().to_string()),
    });
    if let Some(encoding) = header(&reply.headers, "content-encoding")
        .filter(|_| reply.omitted.is_none() && !reply.body.is_empty())
    {
        reply.body = decode_body(encoding, &reply.body, MAX_KEPT_BYTES)
            .context("the response cannot be decoded")?;
        ensure!(
            reply.body.len() <= MAX_KEPT_BYTES,
            "the response expands to more than 64 MiB"
        );
    }
    Ok(Some(reply))
}

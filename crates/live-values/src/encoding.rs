use std::io::{self, Read};

use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};

/// Undoes a `Content-Encoding`. Gives at most `limit` bytes and one more, to show the excess.
pub fn decode_body(encoding: &str, body: &[u8], limit: usize) -> io::Result<Vec<u8>> {
    let mut reader: Box<dyn Read + '_> = Box::new(body);
    for layer in encoding.rsplit(',').take(3) {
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

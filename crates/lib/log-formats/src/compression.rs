//! Compression, known by a file's first bytes.

use std::io::{self, BufReader, Cursor, Read};

use liblzma::stream::{CONCATENATED, Stream};

pub(crate) type Input = Box<dyn Read + Send>;

/// Larger than the decoders' own buffers, to make fewer system calls.
const BUFFER_BYTES: usize = 128 << 10;

const MAX_LAYERS: usize = 3;

/// The most memory that an xz file may ask for: `xz -9` needs 65 MiB. zstd has the same limit of its own.
const MAX_WINDOW_BYTES: u64 = 128 << 20;

/// The first `count` bytes, and the whole input again. An error is left for the reader to meet in its place.
pub(crate) fn peek(mut input: Input, count: u64) -> (Vec<u8>, Input) {
    let mut head = Vec::new();
    let rest = match input.by_ref().take(count).read_to_end(&mut head) {
        Ok(_) => input,
        Err(error) => Box::new(Failed(Some(error))),
    };
    (head.clone(), Box::new(Cursor::new(head).chain(rest)))
}

struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(self.0.take().unwrap_or_else(|| io::ErrorKind::Other.into()))
    }
}

/// Reads through gzip, zstd, bzip2 or xz, with any number of members.
pub(crate) fn decompress(mut input: Input) -> io::Result<Input> {
    // A careless rotation compresses a file again.
    for _ in 0..=MAX_LAYERS {
        let head;
        (head, input) = peek(input, 6);
        let buffered = |input| BufReader::with_capacity(BUFFER_BYTES, input);
        input = match head[..] {
            [0x1f, 0x8b, ..] => named(
                "gzip",
                flate2::bufread::MultiGzDecoder::new(buffered(input)),
            ),
            // pzstd starts with a frame that is to be skipped.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                named("zstd", zstd::Decoder::with_buffer(buffered(input))?)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => named(
                "bzip2",
                bzip2::bufread::MultiBzDecoder::new(buffered(input)),
            ),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => {
                let stream = Stream::new_stream_decoder(MAX_WINDOW_BYTES, CONCATENATED)?;
                named(
                    "xz",
                    liblzma::bufread::XzDecoder::new_stream(buffered(input), stream),
                )
            }
            _ => return Ok(input),
        };
    }
    Err(io::Error::other(format!(
        "compressed more than {MAX_LAYERS} times over"
    )))
}

fn named(name: &'static str, decoder: impl Read + Send + 'static) -> Input {
    Box::new(Named { name, decoder })
}

/// Says in each error that it is the compression which failed.
struct Named<R> {
    name: &'static str,
    decoder: R,
}

impl<R: Read> Read for Named<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            let name = self.name;
            let message = match error.kind() {
                _ if error.raw_os_error().is_some() => return error,
                io::ErrorKind::UnexpectedEof => format!("the {name} data is cut short"),
                _ => format!("the {name} data cannot be read: {error}"),
            };
            io::Error::new(io::ErrorKind::InvalidData, message)
        })
    }
}

//! Joins the pieces into which Docker and Kubernetes split a long line.

use std::io;

use suite_records::LineTooLong;

use crate::json::docker;
use crate::wrapper::{Piece, container_piece};
use crate::{MAX_LINE_BYTES, scan};

/// Docker splits at 16 KiB. A shorter piece with no line end may be a whole line that a shipper trimmed.
const DOCKER_PIECE_BYTES: usize = 16_000;

/// The start of an unfinished line, with its wrapper.
struct Unfinished {
    text: Vec<u8>,
    /// What followed the last piece.
    ending: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Joiner {
    /// For stdout and stderr, whose pieces may alternate.
    unfinished: [Option<Unfinished>; 2],
    keeps_line_ends: bool,
}

impl Joiner {
    /// Puts each whole line in the place of its last piece, and leaves the other places blank.
    /// An error comes with the number of lines before it.
    pub(crate) fn join(&mut self, chunk: Vec<u8>) -> Result<Vec<u8>, (u64, io::Error)> {
        if self.unfinished.iter().all(Option::is_none) && !self.has_partial_piece(&chunk) {
            return Ok(chunk);
        }
        let mut joined = Vec::with_capacity(chunk.len());
        for (index, line) in chunk.split_inclusive(|byte| *byte == b'\n').enumerate() {
            self.take(line, &mut joined)
                .map_err(|error| (index as u64, error))?;
        }
        Ok(joined)
    }

    /// The lines that the source ended in the middle of.
    pub(crate) fn finish(&mut self) -> Option<Vec<u8>> {
        let Unfinished { mut text, ending } = self.unfinished.iter_mut().find_map(Option::take)?;
        text.extend(ending);
        Some(text)
    }

    fn has_partial_piece(&mut self, chunk: &[u8]) -> bool {
        if !has_container_lines(chunk) {
            return false;
        }
        let (mut start, mut found) = (0, false);
        for end in memchr::memchr_iter(b'\n', chunk).chain([chunk.len()]) {
            if let Some((piece, _)) = piece(&chunk[start..end]) {
                self.keeps_line_ends |= !piece.is_partial;
                found |= piece.is_partial;
            }
            start = end + 1;
        }
        found
    }

    fn take(&mut self, line: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let bare = line.strip_suffix(b"\n").unwrap_or(line);
        let Some((piece, ending)) = piece(bare.strip_suffix(b"\r").unwrap_or(bare)) else {
            out.extend_from_slice(line);
            return Ok(());
        };
        let may_be_trimmed =
            !ending.is_empty() && !self.keeps_line_ends && piece.text.len() < DOCKER_PIECE_BYTES;
        let unfinished = &mut self.unfinished[usize::from(piece.is_stderr)];
        let mut text = match unfinished.take() {
            Some(Unfinished { text, .. }) => text,
            None => line[..piece
                .text
                .as_ptr()
                .addr()
                .saturating_sub(line.as_ptr().addr())]
                .to_vec(),
        };
        text.extend_from_slice(piece.text);
        if text.len() > MAX_LINE_BYTES {
            return Err(io::Error::other(LineTooLong {
                limit: MAX_LINE_BYTES,
            }));
        }
        if piece.is_partial && !may_be_trimmed {
            *unfinished = Some(Unfinished {
                text,
                ending: ending.to_vec(),
            });
        } else {
            mark_whole(&mut text);
            out.extend(text);
            out.extend_from_slice(ending);
        }
        if line.ends_with(b"\n") {
            out.push(b'\n');
        }
        Ok(())
    }
}

/// Looks at the first lines, and then at one in every few KiB, which is less than a piece.
fn has_container_lines(chunk: &[u8]) -> bool {
    const STRIDE: usize = 4 << 10;
    let mut start = 0;
    loop {
        let line = &chunk[start..chunk.len().min(start + 64)];
        if docker::after_start(line).is_some() || kubernetes_piece(line).is_some() {
            return true;
        }
        let from = if start < STRIDE {
            start
        } else {
            chunk.len().min(start + STRIDE)
        };
        let Some(length) = memchr::memchr(b'\n', &chunk[from..]) else {
            return false;
        };
        start = from + length + 1;
    }
}

/// A piece, and what follows it on its line.
#[inline]
fn piece(line: &[u8]) -> Option<(Piece<'_>, &[u8])> {
    docker::piece(line).or_else(|| Some((kubernetes_piece(line)?, &[][..])))
}

#[inline]
fn kubernetes_piece(line: &[u8]) -> Option<Piece<'_>> {
    container_piece(
        scan::split_once(line.get(19..)?, b' ')
            .filter(|_| line[10] == b'T')?
            .1,
    )
}

/// Turns the `P` of a Kubernetes line into `F`.
fn mark_whole(line: &mut [u8]) {
    if kubernetes_piece(line).is_some()
        && let Some(space) = scan::find(&line[19..], b' ')
    {
        line[19 + space + " stdout ".len()] = b'F';
    }
}

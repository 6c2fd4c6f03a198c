//! Finds what changed inside a run such as `/orders/12/9f86d081884c7d65`, where an id may
//! stand beside a token and a token may hold slashes of its own.

use std::ops::Range;

use super::atoms::Atom;
use super::{Edit, Masks};

/// The pieces of a run that are still to be judged.
struct Pieces<'a> {
    run: &'a Atom<'a>,
    /// Where each piece starts, and where the last ends.
    bounds: &'a [usize],
}

pub(super) fn edits(masks: &Masks, expected: &Atom, actual: &Atom) -> Vec<Edit> {
    let bounds = [bounds(expected.plain()), bounds(actual.plain())];
    let mut old = Pieces {
        run: expected,
        bounds: &bounds[0],
    };
    let mut new = Pieces {
        run: actual,
        bounds: &bounds[1],
    };

    trim_equal(&mut old, &mut new);
    if masks.is_named_noise(old.all().name(), old.all().plain(), new.all().plain())
        || masks.is_named_noise(expected.name(), expected.plain(), actual.plain())
        || masks.are_stamps(old.all().plain(), new.all().plain())
    {
        return Vec::new();
    }

    // A token's own pieces may look like numbers by chance, but seldom in one place on both sides.
    let (mut edits, mut last_edits) = (Vec::new(), Vec::new());
    let has_more = |old: &Pieces, new: &Pieces| old.len().min(new.len()) > 1;
    let starts_alike = old.bounds[0] > 0 || is_parallel(&old, &new);
    while starts_alike && has_more(&old, &new) && is_plain_change(&old.at(0), &new.at(0)) {
        edits.extend(edit_unless_random(
            masks,
            &old.take_first(),
            &new.take_first(),
        ));
        trim_equal(&mut old, &mut new);
    }
    while has_more(&old, &new)
        && is_plain_change(&old.back(0), &new.back(0))
        && old.back(1).raw() == new.back(1).raw()
    {
        last_edits.extend(edit_unless_random(
            masks,
            &old.take_last(),
            &new.take_last(),
        ));
        trim_equal(&mut old, &mut new);
    }
    let pairs = || (0..old.len()).map(|at| (old.at(at), new.at(at)));
    if is_parallel(&old, &new) && pairs().any(|(old, new)| is_plain_change(&old, &new)) {
        edits.extend(pairs().filter_map(|(old, new)| edit_unless_random(masks, &old, &new)));
    } else {
        edits.extend(edit_unless_random(masks, &old.all(), &new.all()));
    }
    edits.extend(last_edits.into_iter().rev());
    edits
}

/// Whether the same characters join as many pieces.
fn is_parallel(old: &Pieces, new: &Pieces) -> bool {
    let is_word = |piece: &Atom| piece.plain().starts_with(char::is_alphanumeric);
    let are_alike =
        |old: Atom, new: Atom| (is_word(&old) && is_word(&new)) || old.raw() == new.raw();
    old.len() == new.len() && (0..old.len()).all(|at| are_alike(old.at(at), new.at(at)))
}

fn edit_unless_random(masks: &Masks, old: &Atom, new: &Atom) -> Option<Edit> {
    let is_same = old.raw() == new.raw()
        || masks.is_random(old.plain(), new.plain())
        || masks.are_stamps(old.plain(), new.plain());
    (!is_same).then(|| Edit {
        expected: old.raw_range(),
        actual: new.raw_range(),
    })
}

/// Whether a number became another number, or a word another word.
fn is_plain_change(old: &Atom, new: &Atom) -> bool {
    let (old, new) = (old.plain(), new.plain());
    let is_digits =
        |piece: &str| is_number(piece) && piece.starts_with(|c: char| c.is_ascii_digit());
    let is_word = |piece: &str| piece.len() > 3 && piece.chars().all(char::is_lowercase);
    old != new && ((is_digits(old) && is_digits(new)) || (is_word(old) && is_word(new)))
}

fn trim_equal(old: &mut Pieces, new: &mut Pieces) {
    while old.len().min(new.len()) > 0 && old.at(0).raw() == new.at(0).raw() {
        old.take_first();
        new.take_first();
    }
    while old.len().min(new.len()) > 0 && old.back(0).raw() == new.back(0).raw() {
        old.take_last();
        new.take_last();
    }
}

impl<'a> Pieces<'a> {
    fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    fn at(&self, piece: usize) -> Atom<'a> {
        self.between(piece..piece + 1)
    }

    /// Counted from the end.
    fn back(&self, piece: usize) -> Atom<'a> {
        self.at(self.len() - 1 - piece)
    }

    fn take_first(&mut self) -> Atom<'a> {
        let first = self.at(0);
        self.bounds.split_off_first();
        first
    }

    fn take_last(&mut self) -> Atom<'a> {
        let last = self.back(0);
        self.bounds.split_off_last();
        last
    }

    fn all(&self) -> Atom<'a> {
        self.between(0..self.len())
    }

    fn between(&self, pieces: Range<usize>) -> Atom<'a> {
        self.run
            .part(self.bounds[pieces.start]..self.bounds[pieces.end])
    }
}

/// A piece is a word, a number with its separators, or one joining character.
fn bounds(run: &str) -> Vec<usize> {
    let word_length =
        |text: &str| text.len() - text.trim_start_matches(char::is_alphanumeric).len();
    let is_digits = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let mut bounds = vec![0];
    let mut at = 0;
    while let Some(first) = run[at..].chars().next() {
        let length = word_length(&run[at..]).max(first.len_utf8());
        let is_numeric = is_digits(&run[at..at + length]);
        at += length;
        while is_numeric
            && let Some(rest) = run[at..].strip_prefix(['.', ','])
            && is_digits(&rest[..word_length(rest)])
        {
            at += 1 + word_length(rest);
        }
        bounds.push(at);
    }
    bounds
}

/// Digits with any sign and separators.
pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b".,+-".contains(&byte))
}

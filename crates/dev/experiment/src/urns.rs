//! Draws faults evenly from the kinds, and within a kind from rarely and commonly run code.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::operators::{Change, Kind, Operators};
use crate::original::Reach;

/// By the share of the sessions that run a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    Below3Percent,
    Below25Percent,
    Common,
    Unseen,
}

pub(crate) struct Candidate<'a> {
    pub file: &'a str,
    pub line: u32,
    /// Where the line starts in its file.
    pub offset: usize,
    pub change: Change<'a>,
    pub reach: Option<&'a [u32]>,
}

/// Candidates to draw from the back, by kind and use.
type Urns<'a> = BTreeMap<Kind, BTreeMap<Use, Vec<Candidate<'a>>>>;

impl Use {
    /// None for a line that no session runs. `running` is none in a file that coverage does not see.
    fn of(running: Option<usize>, sessions: usize) -> Option<Self> {
        match running {
            Some(0) => None,
            Some(count) if count == 1 || count * 100 < sessions * 3 => Some(Self::Below3Percent),
            Some(count) if count * 4 < sessions => Some(Self::Below25Percent),
            Some(_) => Some(Self::Common),
            None => Some(Self::Unseen),
        }
    }
}

pub(crate) fn fill_urns<'a>(
    sources: &'a BTreeMap<String, String>,
    operators: &'a Operators,
    reach: &'a Reach,
    sessions: usize,
    seed: u64,
) -> Urns<'a> {
    let mut urns = Urns::new();
    for (file, source) in sources {
        let mut offset = 0;
        for (text, line) in source.split_inclusive('\n').zip(1..) {
            let reach = reach
                .get(file)
                .map(|lines| lines.get(&line).map_or(&[][..], Vec::as_slice));
            if let Some(usage) = Use::of(reach.map(<[u32]>::len), sessions) {
                for change in operators.changes(file, text.trim_end()) {
                    let urn = urns
                        .entry(change.kind)
                        .or_default()
                        .entry(usage)
                        .or_default();
                    urn.push(Candidate {
                        file,
                        line,
                        offset,
                        change,
                        reach,
                    });
                }
            }
            offset += text.len();
        }
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    urns.values_mut()
        .flat_map(BTreeMap::values_mut)
        .for_each(|urn| urn.shuffle(&mut random));
    urns
}

/// Takes from the kind with the fewest faults so far, and there from the use with the fewest.
pub(crate) fn draw<'a>(
    urns: &mut Urns<'a>,
    drawn: &BTreeMap<(Kind, Use), u32>,
) -> Option<((Kind, Use), Candidate<'a>)> {
    let total = |test: &dyn Fn(Kind, Use) -> bool| -> u32 {
        drawn
            .iter()
            .filter(|((kind, usage), _)| test(*kind, *usage))
            .map(|(_, count)| count)
            .sum()
    };
    let all = urns
        .iter_mut()
        .flat_map(|(kind, uses)| uses.iter_mut().map(|(usage, urn)| (*kind, *usage, urn)));
    let (kind, usage, urn) =
        all.filter(|(_, _, urn)| !urn.is_empty())
            .min_by_key(|(kind, usage, _)| {
                (
                    total(&|other, _| other == *kind),
                    total(&|other_kind, other| (other_kind, other) == (*kind, *usage)),
                    total(&|_, other| other == *usage),
                )
            })?;
    Some(((kind, usage), urn.pop()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_s_use_changes_at_3_and_at_25_percent() {
        let of = |running| Use::of(Some(running), 200);
        assert_eq!(of(0), None);
        assert_eq!(
            [of(5), of(6)],
            [Use::Below3Percent, Use::Below25Percent].map(Some)
        );
        assert_eq!(
            [of(49), of(50)],
            [Use::Below25Percent, Use::Common].map(Some)
        );
        assert_eq!(Use::of(Some(1), 10), Some(Use::Below3Percent));
        assert_eq!(Use::of(None, 10), Some(Use::Unseen));
    }

    /// The kind, use and line of each of twelve draws. Of 90 lines, sessions run the first 60.
    fn twelve_draws(seed: u64) -> Vec<(Kind, Use, u32)> {
        let operators: Operators = toml::from_str(
            r#"operator = [
                { name = "less", kind = "logic", find = "<", replace = ">" },
                { name = "link", kind = "link", find = "href", replace = "ref" },
            ]"#,
        )
        .unwrap();
        let sources = BTreeMap::from([("a".to_owned(), "<<<<< href\n".repeat(90))]);
        let running = |line| (0..if line <= 5 { 1 } else { 100 }).collect();
        let lines = (1..=60).map(|line| (line, running(line))).collect();
        let reach = Reach::from([("a".to_owned(), lines)]);
        let mut urns = fill_urns(&sources, &operators, &reach, 100, seed);
        let mut drawn = BTreeMap::new();
        let draws = (0..12).map(|_| {
            let ((kind, usage), candidate) = draw(&mut urns, &drawn).unwrap();
            *drawn.entry((kind, usage)).or_default() += 1;
            (kind, usage, candidate.line)
        });
        draws.collect()
    }

    #[test]
    fn small_urns_give_as_many_faults_as_large_ones() {
        let draws = twelve_draws(0);
        for kind in [Kind::Logic, Kind::Link] {
            for (usage, lines) in [(Use::Below3Percent, 1..=5), (Use::Common, 6..=60)] {
                let fits = |it: &&(_, _, _)| (it.0, it.1) == (kind, usage) && lines.contains(&it.2);
                assert_eq!(draws.iter().filter(fits).count(), 3, "{draws:?}");
            }
        }
    }

    #[test]
    fn the_seed_settles_the_draws() {
        assert_eq!(twelve_draws(1), twelve_draws(1));
        assert_ne!(twelve_draws(1), twelve_draws(2));
    }
}

//! Compares one exchange with its counterpart.

use std::collections::HashMap;
use std::iter;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::align::{self, Change};
use crate::difference::Difference;
use crate::masks::{Elsewhere, Masks, Skimmed};
use crate::noise::{Habits, Noise, Sample};
use crate::replay::{Record, Replayed};
use crate::response::{Content, Origins, Syntax, media_type};
use crate::settings::{Comparator, Settings};
use crate::tree::{Node, head};

/// For the diffs of one exchange. Only pages with thousands of changes come near it.
const DEADLINE: Duration = Duration::from_secs(5);

/// A tree can take a hundred times the memory of its text.
const MAX_PARSED_BYTES: usize = 8 << 20;

const EXPECTED: usize = 0;
const ACTUAL: usize = 1;
const REPEATED: usize = 2;

pub(crate) struct Judge<'a> {
    pub settings: &'a Settings,
    pub habits: &'a Habits,
}

/// What earlier pages were found to differ in, by the key of their skimmed edits. A fault in a
/// template shows on every page, and is parsed only once.
pub(crate) type Precedents = HashMap<u64, Vec<Difference>>;

/// The expected exchange, the actual one and perhaps the repeated one, with their decoded texts.
struct Sides<'a> {
    exchanges: &'a [&'a Replayed],
    texts: Vec<&'a str>,
}

impl Judge<'_> {
    pub(crate) fn differences(
        &self,
        expected: &Replayed,
        actual: &Replayed,
        repeated: Option<&Replayed>,
        precedents: &mut Precedents,
    ) -> Result<Vec<Difference>> {
        let is_alike = |other: &&Replayed| outcome(&other.record) == outcome(&expected.record);
        if let Some(flaky) = repeated.filter(|repeated| !is_alike(repeated))
            && outcome(&flaky.record) == outcome(&actual.record)
        {
            return self.differences(flaky, actual, None, precedents);
        }
        if let Some(difference) = outcome_difference(&expected.record, &actual.record) {
            return Ok(vec![difference]);
        }
        let exchanges: Vec<_> = [expected, actual]
            .into_iter()
            .chain(repeated.filter(is_alike))
            .collect();
        let mut differences = Vec::new();
        let whole = self.compare(&exchanges, Some(precedents), |change| {
            differences.push(Difference::of(change))
        })?;
        differences.extend(whole);
        Ok(differences)
    }

    /// The values that varied between two replays of one version.
    pub(crate) fn samples(&self, expected: &Replayed, repeated: &Replayed) -> Result<Vec<Sample>> {
        let mut samples = Vec::new();
        if outcome(&expected.record) == outcome(&repeated.record) {
            let target = &expected.record.target;
            self.compare(&[expected, repeated], None, |change| {
                samples.extend(Sample::all_of(change, target))
            })?;
        }
        Ok(samples)
    }

    /// Visits the changes in headers and body. Gives the differences that were found without a tree.
    fn compare(
        &self,
        exchanges: &[&Replayed],
        precedents: Option<&mut Precedents>,
        mut visit: impl FnMut(&Change),
    ) -> Result<Vec<Difference>> {
        let (expected, actual) = (exchanges[EXPECTED], exchanges[ACTUAL]);
        let origins = Origins::of(exchanges.iter().copied());
        let mut leads_elsewhere = false;
        if !self
            .compared_headers(expected)
            .eq(self.compared_headers(actual))
        {
            let headers: Vec<_> = exchanges
                .iter()
                .map(|exchange| origins.headers(exchange))
                .collect();
            let trees: Vec<_> = headers
                .iter()
                .map(|headers| head::tree(headers, &self.settings.rules))
                .collect();
            let locations = exchanges
                .iter()
                .map(|exchange| exchange.record.header("location").unwrap_or(""));
            let sides = Sides {
                exchanges,
                texts: locations.collect(),
            };
            for change in self.changes(&sides, &trees) {
                leads_elsewhere |= change.nodes().0.name == "location";
                visit(&change);
            }
        }
        // A redirect's body repeats where it leads, and bodies of two types have nothing in common.
        let is_redirect = matches!(outcome(&expected.record), Some(300..400));
        let is_retyped = media_type(expected) != media_type(actual)
            && head::matters("content-type", &self.settings.rules)
            && exchanges
                .get(REPEATED)
                .is_none_or(|repeated| media_type(repeated) == media_type(expected));
        if expected.record.raw_body() == actual.record.raw_body()
            || (leads_elsewhere && is_redirect)
            || is_retyped
        {
            return Ok(Vec::new());
        }
        if self.settings.comparators.contains(&Comparator::Raw) {
            let contents = exchanges.iter().map(|exchange| Content::of(exchange));
            return Ok(Vec::from_iter(whole_difference(
                &contents.collect::<Result<Vec<_>>>()?,
            )));
        }
        let contents = exchanges.iter().map(|exchange| origins.content(exchange));
        let contents = contents.collect::<Result<Vec<_>>>()?;
        let Some(texts) = contents.iter().map(Content::text).collect() else {
            return Ok(Vec::from_iter(whole_difference(&contents)));
        };
        Ok(self.compare_texts(&Sides { exchanges, texts }, precedents, visit))
    }

    fn compare_texts(
        &self,
        sides: &Sides,
        precedents: Option<&mut Precedents>,
        visit: impl FnMut(&Change),
    ) -> Vec<Difference> {
        let (expected, actual) = (sides.texts[EXPECTED], sides.texts[ACTUAL]);
        let syntax = Syntax::of(&media_type(sides.exchanges[EXPECTED]), expected);
        let skim = |other: usize| {
            let masks = self.masks(sides, other);
            masks.skim(expected, sides.texts[other], syntax.mark())
        };
        if sides.texts.iter().any(|text| text.len() > MAX_PARSED_BYTES) {
            let shown = |skimmed: Skimmed| Difference::of_raw(expected, actual, skimmed.first);
            return Vec::from_iter(skim(ACTUAL).map(shown));
        }
        // Most pages differ in a token or the time alone, which takes no parsing to see.
        let is_page = syntax == Syntax::Html;
        let skimmed = is_page.then(|| skim(ACTUAL));
        if expected == actual || matches!(skimmed, Some(None)) {
            return Vec::new();
        }
        let has_noise = sides.texts.get(REPEATED).is_some_and(|&repeated| {
            repeated != expected && !(is_page && skim(REPEATED).is_none())
        });
        let is_judged_by_place =
            has_noise || !self.habits.is_empty() || self.settings.rules.has_selectors();
        let edited = skimmed.flatten().filter(|_| !is_judged_by_place);
        let case = precedents.zip(edited.and_then(|edited| Some((edited.key?, edited.pieces))));
        if let Some((precedents, (key, _))) = &case
            && let Some(differences) = precedents.get(key)
        {
            return differences.clone();
        }
        let parsed = &sides.texts[..=if has_noise { REPEATED } else { ACTUAL }];
        let trees = syntax.trees(parsed, self.settings);
        let changes = self.changes(sides, &trees);
        let Some((precedents, (key, pieces))) = case else {
            changes.iter().for_each(visit);
            return Vec::new();
        };
        let differences: Vec<_> = changes.iter().map(Difference::of).collect();
        // An edit that did not count here may count on another page.
        if differences.len() == pieces && differences.iter().all(|found| found.is_telling) {
            precedents.insert(key, differences.clone());
        }
        differences
    }

    fn changes<'t>(&self, sides: &Sides, trees: &'t [Node]) -> Vec<Change<'t>> {
        let against = |other: usize| {
            align::changes(&trees[EXPECTED], &trees[other], &self.masks(sides, other))
        };
        let noise = trees
            .get(REPEATED)
            .map_or_else(Noise::default, |_| Noise::learn(against(REPEATED)));
        let target = &sides.exchanges[EXPECTED].record.target;
        let changes = against(ACTUAL).into_iter();
        changes
            .filter_map(|change| self.habits.filter(noise.filter(change)?, target))
            .collect()
    }

    /// For comparing the expected side with another.
    fn masks<'s>(&'s self, sides: &Sides<'s>, other: usize) -> Masks<'s> {
        let expected = sides.exchanges[EXPECTED];
        let repeated = sides.texts.get(REPEATED).filter(|_| other != REPEATED);
        Masks {
            off: &self.settings.rules.unmasked,
            clocks: expected
                .clock()
                .zip(sides.exchanges[other].clock())
                .map(Into::into),
            elsewhere: Elsewhere {
                for_expected: [sides.texts[other], &expected.record.target]
                    .into_iter()
                    .collect(),
                for_actual: iter::once(sides.texts[EXPECTED]).collect(),
                repeated: repeated.copied().into_iter().collect(),
            },
            deadline: Instant::now() + DEADLINE,
        }
    }

    fn compared_headers<'e>(
        &self,
        exchange: &'e Replayed,
    ) -> impl Iterator<Item = &'e (String, String)> {
        let headers = exchange
            .record
            .response
            .iter()
            .flat_map(|response| &response.headers);
        headers.filter(|(name, _)| head::matters(name, &self.settings.rules))
    }
}

/// The status, or `None` where no response came.
pub(crate) fn outcome(record: &Record) -> Option<u16> {
    record.response.as_ref().map(|response| response.status)
}

/// A difference after which the rest of the response is beside the point.
fn outcome_difference(expected: &Record, actual: &Record) -> Option<Difference> {
    if (&expected.method, &expected.target) != (&actual.method, &actual.target) {
        let [old, new] =
            [expected, actual].map(|record| format!("{} {}", record.method, record.target));
        return Some(Difference::whole("request", "request", &old, &new));
    }
    let kind = match (outcome(expected), outcome(actual)) {
        (old, new) if old == new => return None,
        (Some(_), Some(_)) => "status",
        _ => "failure",
    };
    let mut difference =
        Difference::whole(kind, "status", &described(expected), &described(actual));
    for (excerpt, record) in [
        (&mut difference.expected, expected),
        (&mut difference.actual, actual),
    ] {
        if let Some(location) = record.header("location") {
            excerpt.after = format!(" to {}", suite_cli::start_of(location, 200));
        }
    }
    Some(difference)
}

pub(crate) fn described(record: &Record) -> String {
    let failure = || {
        record
            .failure
            .clone()
            .unwrap_or_else(|| "no response".to_owned())
    };
    outcome(record).map_or_else(failure, |status| status.to_string())
}

/// For bodies that are compared byte for byte. One that varies by itself proves nothing.
fn whole_difference(contents: &[Content]) -> Option<Difference> {
    let (expected, actual) = (&contents[EXPECTED], &contents[ACTUAL]);
    let digest = expected.digest();
    let varies = contents
        .get(REPEATED)
        .is_some_and(|repeated| repeated.digest() != digest);
    if digest == actual.digest() || (varies && actual.text() != Some("")) {
        return None;
    }
    Some(match expected.text().zip(actual.text()) {
        Some((expected, actual)) => Difference::of_raw(expected, actual, [0; 2]),
        None => Difference::whole("body", "body", &digest, &actual.digest()),
    })
}

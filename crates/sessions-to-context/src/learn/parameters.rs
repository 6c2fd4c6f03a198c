//! Finds the parameters that choose what a path does, like `page` in `/index.php?page=cart`.

use std::collections::BTreeMap;

use request_fields::Part;

use super::vocabulary;
use crate::dispatch;
use crate::parameters::Parameter;

/// A parameter with more values than this selects data.
const MAX_VALUES: usize = 60;

/// Names that choose data or presentation, however few values they take.
const NOT_DISPATCH: &str = "
    c cat category code color colour country currency dir direction email fbclid filter from gclid hl id idx
    key keyword lang language limit locale login name next ns o offset order orderby q query ref return
    search size slug sort sortby sort_by source tag term theme title to u user username v ver version
";

/// The parameters seen on one path.
#[derive(Debug, Default)]
pub(super) struct Parameters(BTreeMap<String, Usage>);

#[derive(Debug, Default)]
struct Usage {
    requests: u64,
    in_query: bool,
    /// Stops growing past [`MAX_VALUES`].
    words: BTreeMap<String, Company>,
}

/// The other parameters that come with a value, as bits chosen by a hash of their names.
#[derive(Clone, Copy, Debug)]
struct Company {
    requests: u64,
    always: u64,
    ever: u64,
}

impl Parameters {
    pub fn see(&mut self, parameters: &[Parameter]) {
        let bit = |parameter: &Parameter| {
            1 << (xxhash_rust::xxh3::xxh3_64(parameter.name.as_bytes()) % 64)
        };
        let names = parameters.iter().map(bit).fold(0, |all, bit| all | bit);
        for parameter in parameters
            .iter()
            .filter(|parameter| could_dispatch(&parameter.name))
        {
            let usage = self.0.entry(parameter.name.clone()).or_default();
            usage.requests += 1;
            usage.in_query |= parameter.part == Part::Query;
            if let Some(word) = parameter
                .plain_value()
                .filter(|value| dispatch::is_word(value))
            {
                usage.add(
                    word.to_owned(),
                    Company {
                        requests: 1,
                        always: names,
                        ever: names,
                    },
                );
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (name, more) in other.0 {
            let usage = self.0.entry(name).or_default();
            usage.requests += more.requests;
            usage.in_query |= more.in_query;
            more.words
                .into_iter()
                .for_each(|(word, company)| usage.add(word, company));
        }
    }

    /// The dispatch parameters with their values. On a front controller, few and recurring values
    /// are enough; elsewhere the value must also decide which other parameters come along.
    pub fn dispatchers(
        &self,
        requests: u64,
        is_front: bool,
    ) -> impl Iterator<Item = (&str, Vec<&str>)> {
        let dispatches = move |usage: &Usage| {
            let with_word: u64 = usage.words.values().map(|company| company.requests).sum();
            (2..=MAX_VALUES).contains(&usage.words.len())
                && with_word >= 3 * usage.words.len() as u64
                && with_word * 10 >= usage.requests * 9
                && usage.requests * 5 >= requests
                && (is_front && usage.in_query || usage.decides_company())
        };
        let found = self.0.iter().filter(move |(_, usage)| dispatches(usage));
        found.map(|(name, usage)| {
            (
                name.as_str(),
                usage.words.keys().map(String::as_str).collect(),
            )
        })
    }
}

impl Usage {
    fn add(&mut self, word: String, more: Company) {
        if self.words.len() > MAX_VALUES {
            return;
        }
        let company = self.words.entry(word).or_insert(Company {
            requests: 0,
            ..more
        });
        company.requests += more.requests;
        company.always &= more.always;
        company.ever |= more.ever;
    }

    fn decides_company(&self) -> bool {
        let common = || self.words.values().filter(|company| company.requests >= 5);
        common().any(|one| common().any(|other| one.always & !other.ever != 0))
    }
}

fn could_dispatch(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    dispatch::is_word(name)
        && !request_fields::is_dispatch_name(name)
        && !lower.starts_with("utm_")
        && !vocabulary::holds(NOT_DISPATCH, &lower)
}

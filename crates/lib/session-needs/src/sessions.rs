//! A whole suite, read before any of it is used.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use suite_records::{Kind, Line, Links, Place, Reader, Session, Spool};

use crate::turns::{Runner, Turn, turns};
use crate::{Graph, Kept, Order, Outline, needed_first};

/// Past this, the sessions wait in a temporary file.
const MAX_BYTES_IN_MEMORY: usize = 4 << 20;
/// In a claim, in place of a session's number.
const ALL_DATA: usize = usize::MAX;

/// What is held in memory of a session.
pub struct Listed {
    pub id: Arc<str>,
    /// Tells sessions with one id apart, from 0.
    pub occurrence: u32,
    /// In lower case.
    pub host: Option<Arc<str>>,
    pub is_only_needed: bool,
    /// False for most sessions that have no placeholder of a secret, plain or escaped.
    pub may_have_secrets: bool,
    /// The method of its first write.
    pub write_method: Option<Box<str>>,
    /// None if they are all empty.
    pub links: Option<Box<Links>>,
    /// The recorded numbers of the writes that a replay sends.
    writes: Box<[u32]>,
    /// Of each request, in microseconds, or else just how many requests there are.
    times: Result<Box<[i64]>, usize>,
    place: Place,
    line: (u64, Arc<str>),
}

pub struct Sessions {
    spool: Spool,
    listed: Vec<Listed>,
    /// The hosts that sessions name, chosen or not.
    pub hosts: BTreeSet<Arc<str>>,
}

impl Listed {
    pub fn requests(&self) -> usize {
        self.times
            .as_ref()
            .map_or_else(|count| *count, |times| times.len())
    }

    pub fn bytes(&self) -> usize {
        self.place.bytes()
    }

    /// An error that names its line.
    pub fn error(&self, cause: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("{}: line {}: {cause}", self.line.1, self.line.0)
    }

    pub fn needs(&self) -> &[String] {
        self.links.as_ref().map_or(&[], |links| &links.needs)
    }

    /// Whether it writes to anything that it has from this other session.
    fn changes_what(&self, other: &str) -> bool {
        let uses = self.links.iter().flat_map(|links| links.uses());
        let mut uses = uses.filter(|it| it.session.as_deref() == Some(other));
        uses.any(|it| self.writes.binary_search(&it.request).is_ok())
    }

    /// In microseconds.
    pub fn start(&self) -> Option<i64> {
        self.times.as_ref().ok()?.first().copied()
    }

    fn new(
        outline: Outline,
        text: &str,
        occurrence: u32,
        place: Place,
        line: (u64, Arc<str>),
    ) -> Self {
        let mut latest = i64::MIN;
        let times = outline.requests.iter().map(|request| {
            latest = latest.max(request.time.parse::<Timestamp>().ok()?.as_microsecond());
            Some(latest)
        });
        let writes = outline
            .requests
            .iter()
            .enumerate()
            .filter(|(_, request)| request.changes_data());
        Self {
            id: (*outline.id).into(),
            occurrence,
            host: None,
            is_only_needed: outline.is_only_needed(),
            may_have_secrets: text.contains("secret")
                || text.contains("wrong")
                || text.contains("\"base64\""),
            write_method: outline.write_method().map(Box::from),
            writes: writes
                .map(|(place, _)| outline.links.number_of(place))
                .collect(),
            times: times.collect::<Option<_>>().ok_or(outline.requests.len()),
            links: (outline.links != Links::default()).then(|| Box::new(outline.links)),
            place,
            line,
        }
    }
}

impl Sessions {
    /// Reads the sessions of `host`, or all. `visit` sees those of other hosts too.
    pub fn read(
        records: Reader,
        host: Option<&str>,
        mut visit: impl FnMut(&Line) -> Result<()>,
    ) -> Result<Self> {
        let source = records.source();
        let mut sessions = Self {
            spool: Spool::with_memory(MAX_BYTES_IN_MEMORY),
            listed: Vec::new(),
            hosts: BTreeSet::new(),
        };
        let mut counts: HashMap<Box<str>, u32> = HashMap::default();
        let mut stray = None;
        records.for_each(|line| {
            if line.kind != Kind::Session {
                let name = line.type_name()?;
                if ["capture", "exchange", "row"].contains(&&*name) {
                    stray.get_or_insert_with(|| name.to_string());
                }
                return line.check();
            }
            let outline: Outline = line.parse()?;
            visit(&line)?;
            let count = counts.entry((*outline.id).into()).or_default();
            let occurrence = std::mem::replace(count, *count + 1);
            let own_host = outline.host.as_deref().map(|own| sessions.note_host(own));
            if host
                .zip(own_host.as_deref())
                .is_some_and(|(wanted, own)| !wanted.eq_ignore_ascii_case(own))
            {
                return Ok(());
            }
            let place = sessions.spool.push(line.text.as_bytes())?;
            let listed = Listed::new(
                outline,
                line.text,
                occurrence,
                place,
                (line.number, source.clone()),
            );
            sessions.listed.push(Listed {
                host: own_host,
                ..listed
            });
            Ok(())
        })?;
        if let Some(name) = stray.filter(|_| counts.is_empty()) {
            bail!(
                "the input holds {name} records and no session (a capture goes through log2sess first)"
            );
        }
        // A stage that was killed looks like this.
        ensure!(
            !counts.is_empty(),
            "the input holds no session, so nothing would be tested"
        );
        Ok(sessions)
    }

    fn note_host(&mut self, host: &str) -> Arc<str> {
        let host: Arc<str> = host.to_ascii_lowercase().into();
        self.hosts.insert(host.clone());
        self.hosts.get(&host).cloned().unwrap_or(host)
    }

    pub fn listed(&self) -> &[Listed] {
        &self.listed
    }

    fn record(&self, number: usize) -> Result<Vec<u8>> {
        self.spool.record(self.listed[number].place)
    }

    pub fn session(&self, number: usize) -> Result<Session> {
        let record = String::from_utf8(self.record(number)?)?;
        let (line, source) = &self.listed[number].line;
        Line::of_session(&record, source, *line).parse()
    }

    pub fn retain(&mut self, is_wanted: impl FnMut(&Listed) -> bool) {
        self.listed.retain(is_wanted);
    }

    /// Keeps the wanted sessions whole, and of the others what those need.
    pub fn retain_with_needs(&mut self, is_wanted: impl Fn(&Listed) -> bool) -> Result<()> {
        let numbers = self.numbers();
        let mut graph = Graph::new(|id, record| {
            let place = numbers.get(id).map(|&number| self.listed[number].place);
            place.map_or(Ok(false), |place| {
                self.spool.read(place, record).map(|()| true)
            })
        });
        let mut kept = Kept::default();
        for listed in self
            .listed
            .iter()
            .filter(|listed| is_wanted(listed) && !listed.needs().is_empty())
        {
            graph.keep(&mut kept, &listed.id)?;
        }
        let needed = kept
            .ids()
            .map(|id| numbers[id])
            .filter(|&number| !is_wanted(&self.listed[number]));
        let mut cut: HashMap<usize, Vec<u8>> = HashMap::default();
        for number in needed {
            cut.insert(number, graph.cut_down(&kept, &self.listed[number].id)?);
        }
        drop(graph);
        drop(numbers);
        for (number, listed) in std::mem::take(&mut self.listed).into_iter().enumerate() {
            if let Some(record) = cut.get(&number) {
                let outline = serde_json::from_slice(record).context("internal error")?;
                let cut = Listed::new(
                    outline,
                    str::from_utf8(record)?,
                    listed.occurrence,
                    self.spool.push(record)?,
                    listed.line,
                );
                self.listed.push(Listed {
                    is_only_needed: true,
                    host: listed.host,
                    ..cut
                });
            } else if is_wanted(&listed) {
                self.listed.push(listed);
            }
        }
        Ok(())
    }

    /// How many sessions are needed and not here.
    pub fn missing(&self) -> usize {
        let needs = self.listed.iter().flat_map(Listed::needs);
        let numbers = self.numbers();
        needs
            .filter(|id| !numbers.contains_key(id.as_str()))
            .collect::<BTreeSet<_>>()
            .len()
    }

    /// A suite that only reads keeps the file's order unless `order` is given.
    pub fn usual_order(&self) -> Order {
        let matters = |listed: &Listed| listed.write_method.is_some() || !listed.needs().is_empty();
        match self.listed.iter().any(matters) {
            true => Order::Recorded,
            false => Order::Suite,
        }
    }

    /// The sessions' numbers, for running one whole session after the other.
    pub fn in_order(&self, order: Order) -> Vec<usize> {
        let mut numbers: Vec<usize> = (0..self.listed.len()).collect();
        if order == Order::Suite {
            return numbers;
        }
        if self.has_times() {
            numbers.sort_by_key(|&number| self.listed[number].start());
        }
        let needs = self.needs_by_number();
        needed_first(numbers, needs.len(), |number| needs[number].iter().copied())
    }

    /// How the sessions run. Unless they `stay_whole`, those that overlapped and depend on each other take turns.
    pub fn turns(&self, order: Order, stay_whole: bool) -> Vec<Turn> {
        let needs = self.needs_by_number();
        let is_timed = order == Order::Recorded && self.has_times();
        // In a suite from a release that knew of no needs, any write may be needed.
        let is_unlinked = is_timed
            && self.listed.iter().all(|listed| listed.links.is_none())
            && self
                .listed
                .windows(2)
                .any(|pair| pair[0].start() != pair[1].start());
        let mut is_needed = vec![false; needs.len()];
        needs
            .iter()
            .flatten()
            .for_each(|&number| is_needed[number] = true);
        let any_changes = self.listed.iter().any(|listed| !listed.writes.is_empty());
        let guessing = self.guessing();
        let runners = self.in_order(order).into_iter().map(|number| {
            let listed = &self.listed[number];
            let mut claims: Vec<_> = (needs[number].iter())
                .map(|&other| (other, listed.changes_what(&self.listed[other].id)))
                .collect();
            claims.extend(is_needed[number].then_some((number, true)));
            let writes = !listed.writes.is_empty();
            claims.extend((is_unlinked && any_changes).then_some((ALL_DATA, writes)));
            claims.extend(
                (writes && !guessing.is_empty())
                    .then(|| (ALL_DATA, guessing.contains(&*listed.id))),
            );
            Runner {
                session: number,
                requests: listed.requests(),
                times: listed
                    .times
                    .as_deref()
                    .ok()
                    .filter(|_| is_timed && !stay_whole),
                claims,
            }
        });
        turns(runners.collect())
    }

    /// The sessions that know what they made only as the new one among its like, so no other may add one meanwhile.
    fn guessing(&self) -> HashSet<&str> {
        let mut guessing = HashSet::default();
        for listed in &self.listed {
            let uses = listed.links.iter().flat_map(|links| links.uses());
            let unsure = uses.filter(|it| it.value.as_ref().is_some_and(|value| value.others > 0));
            guessing.extend(unsure.map(|it| it.session.as_deref().unwrap_or(&listed.id)));
        }
        guessing
    }

    fn has_times(&self) -> bool {
        self.listed.iter().all(|listed| listed.times.is_ok())
    }

    /// The first session with each id, if any session needs another.
    fn numbers(&self) -> HashMap<&str, usize> {
        if self.listed.iter().all(|listed| listed.needs().is_empty()) {
            return HashMap::default();
        }
        let numbered = self.listed.iter().enumerate().rev();
        numbered
            .map(|(number, listed)| (&*listed.id, number))
            .collect()
    }

    fn needs_by_number(&self) -> Vec<Vec<usize>> {
        let numbers = self.numbers();
        let of = |(own, listed): (usize, &Listed)| {
            let needs = listed
                .needs()
                .iter()
                .filter_map(|id| numbers.get(id.as_str()).copied());
            needs.filter(|&other| other != own).collect()
        };
        self.listed.iter().enumerate().map(of).collect()
    }
}

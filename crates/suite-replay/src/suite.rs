//! The whole suite is read and checked before its first request is sent.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use live_values::{Addresses, Origin, SecretOrigins, SecretPlan};
use request_fields::visit_request;
use session_needs::{Listed, Order, Sessions, Turn};
use suite_records::{Reader, Request, Session};
use suite_redaction::{Placeholder, Role};

use crate::fill::{Recorded, drop_replaced_headers, is_in_referer};
use crate::made::Made;
use crate::rules::Source;
use crate::run::Replay;

const MAX_NAMED: usize = 20;

pub const NO_ROOM: &str = "cannot write to a temporary file";

/// Which sessions to replay, and what they may do.
pub struct Selection {
    pub sessions: Vec<String>,
    pub host: Option<String>,
    pub order: Option<Order>,
    pub allow_writes: bool,
}

/// The sessions that will run.
pub struct Suite {
    pub sessions: Sessions,
    pub turns: Vec<Turn>,
    pub made: Made,
    /// By session, where it has any.
    pub origins: HashMap<usize, SecretOrigins>,
    /// How many different secrets are made up.
    pub made_up: u64,
}

/// The secrets of the sessions so far.
#[derive(Default)]
struct SecretsCheck {
    plan: SecretPlan,
    made_up: HashSet<String>,
    /// For each secret that is not given, the accounts that need it.
    missing: BTreeMap<String, BTreeSet<String>>,
}

impl Suite {
    pub fn check(records: Reader, selection: &Selection, replay: &Replay) -> Result<Self> {
        let mut unused_rules: BTreeSet<usize> = (0..replay.rules.list.len()).collect();
        // Sessions that are left out count too, so that one rules file serves any selection.
        let mut sessions = Sessions::read(records, selection.host.as_deref(), |line| {
            let session: Session = line.parse()?;
            (session.requests.iter())
                .for_each(|request| note_rules(request, replay, &mut unused_rules));
            Ok(())
        })?;
        // A restored state holds all that the session needs.
        let shares_data = !replay.state.restores();
        select(&mut sessions, &selection.sessions, shares_data)?;
        if let Some(&number) = unused_rules.first() {
            return Err(replay.rules.unused(number));
        }
        check_hosts(&sessions, selection.host.is_some())?;
        for listed in sessions.listed() {
            replay.state.check(&listed.id, listed.occurrence)?;
            permit(listed, selection, replay)?;
        }
        let order = selection.order.unwrap_or_else(|| sessions.usual_order());
        let made = Made::among(sessions.listed(), shares_data);
        let (mut secrets, mut origins) = (SecretsCheck::default(), HashMap::new());
        for number in sessions.in_order(order) {
            if sessions.listed()[number].may_have_secrets {
                let own = secrets.add(sessions.session(number)?, &made, replay);
                origins.extend((!own.is_empty()).then_some((number, own)));
            }
        }
        Ok(Self {
            made_up: secrets.finish()?,
            // A state, or a command's coverage, belongs to one whole session.
            turns: sessions.turns(order, !replay.state.is_idle()),
            sessions,
            made,
            origins,
        })
    }

    pub fn requests(&self) -> u64 {
        self.sessions
            .listed()
            .iter()
            .map(|listed| listed.requests() as u64)
            .sum()
    }
}

/// Keeps the named sessions, or all, and what they need if they share their data.
fn select(sessions: &mut Sessions, names: &[String], shares_data: bool) -> Result<()> {
    if names.is_empty() {
        sessions.retain(|listed| shares_data || !listed.is_only_needed);
        return Ok(());
    }
    let wanted: BTreeSet<&str> = names.iter().map(String::as_str).collect();
    let names_of = |listed: &Listed| {
        [&*listed.id, &format!("{}:{}", listed.id, listed.occurrence)]
            .map(|name| wanted.get(name).copied())
    };
    let matched: BTreeSet<&str> = sessions
        .listed()
        .iter()
        .flat_map(names_of)
        .flatten()
        .collect();
    ensure!(
        matched == wanted,
        "the suite has no session {}",
        listed(wanted.difference(&matched))
    );
    let is_wanted = |listed: &Listed| names_of(listed) != [None; 2];
    if shares_data {
        return sessions.retain_with_needs(is_wanted);
    }
    sessions.retain(is_wanted);
    Ok(())
}

/// A replay or an export is of one host's sessions.
pub fn check_hosts(sessions: &Sessions, is_chosen: bool) -> Result<()> {
    let own: BTreeSet<&str> = sessions
        .listed()
        .iter()
        .filter_map(|listed| listed.host.as_deref())
        .collect();
    let hosts = match is_chosen {
        true if sessions.listed().is_empty() => sessions.hosts.iter().map(|host| &**host).collect(),
        false if own.len() > 1 => own,
        _ => return Ok(()),
    };
    bail!(
        "the sessions are of {}: choose one with --host",
        listed(hosts)
    )
}

fn note_rules(request: &Request, replay: &Replay, unused: &mut BTreeSet<usize>) {
    if unused.is_empty() {
        return;
    }
    let mut addresses = Addresses::default();
    visit_request(request, |address, field| {
        let own = addresses.next(address, field);
        let address = own.as_deref().unwrap_or(address);
        let rule = replay.rules.find(&request.target, address, field);
        if let Some((number, _)) = rule.filter(|_| !is_in_referer(address)) {
            unused.remove(&number);
        }
    });
}

fn permit(listed: &Listed, selection: &Selection, replay: &Replay) -> Result<()> {
    match listed.write_method.as_ref().filter(|_| !selection.allow_writes && !replay.sender.is_loopback()) {
        Some(method) => Err(listed.error(format_args!(
            "this session sends {method}, and {} is not loopback: nothing was sent. Give --allow-writes if its data may be changed",
            replay.sender.origin()
        ))),
        None => Ok(()),
    }
}

impl SecretsCheck {
    fn add(&mut self, session: Session, made: &Made, replay: &Replay) -> SecretOrigins {
        let origins = self
            .plan
            .add(&session)
            .with_lines(|secret| replay.secrets.has_own_line(secret));
        for (index, mut request) in session.requests.into_iter().enumerate() {
            if crate::departures::missing_body(&request).is_some() && !replay.send_without_body {
                continue;
            }
            drop_replaced_headers(&mut request, replay);
            let (recorded, handed_on) = (
                Recorded::of(&request),
                made.values_for(&session.id, &session.links, index),
            );
            visit_request(&request, |address, field| {
                let rule = replay.rules.find(&request.target, address, field);
                let is_filled = rule.is_some_and(|(_, rule)| !matches!(rule.source, Source::Keep))
                    || handed_on.contains_key(address);
                if is_filled || is_in_referer(address) {
                    return;
                }
                for (_, placeholder) in Placeholder::find_all(field.value) {
                    if placeholder.is_secret() && recorded.role_of(&placeholder) != Role::Wrong {
                        self.note(origins.of(&placeholder), replay);
                    }
                }
            });
        }
        origins
    }

    fn note(&mut self, origin: Origin, replay: &Replay) {
        match origin {
            Origin::Given(secret) if replay.secrets.get(&secret).is_none() => {
                let accounts = self.missing.entry(secret.name).or_default();
                accounts.extend(secret.account.filter(|account| !account.is_empty()));
            }
            Origin::MadeUp(_, value) => drop(self.made_up.insert(value)),
            _ => {}
        }
    }

    /// Gives the number of secrets that are made up.
    fn finish(self) -> Result<u64> {
        let described = self
            .missing
            .iter()
            .map(|(name, accounts)| match accounts.len() {
                0 => name.clone(),
                _ => format!("{name} (for {})", listed(accounts)),
            });
        ensure!(
            self.missing.is_empty(),
            "nothing was sent, since secrets are missing: {}. Give --secrets FILE with a line NAME=value for each, or NAME:ACCOUNT=value for one account",
            listed(described)
        );
        Ok(self.made_up.len() as u64)
    }
}

/// The first names, and how many more there are.
pub fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let names: Vec<T> = names.into_iter().collect();
    let shown: Vec<&str> = names.iter().take(MAX_NAMED).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

//! What a session does to the application's data, as the steps that the ledger of needs reads.

mod change;
mod keys;
mod mentions;
mod setup;
mod shown;

use foldhash::HashMap;
use request_fields::Part;
use session_needs::{Distance, Key, Outcome, Pick, Secret, SecretUse, Step, key};
use suite_records::{Capture, Offered, Request, Setup};
use suite_redaction::{Placeholder, Role, account_rank, is_secret_name};

use crate::affinity::Use;
use crate::fields::{each_field, is_word_in_link, name_of};
use crate::purpose::{Purpose, names_a_login, purposes};
use crate::refusal::follower;
use crate::secrets::made_up_secrets;
use crate::shape::{may_vary, path_shape};
use change::Action;
pub(crate) use keys::link_to_the_same;
use keys::{Keys, is_static_file, text_key};
use shown::Showings;

/// Of one request.
const MAX_PICKS: usize = 50;

/// What one session does.
#[derive(Debug, Default)]
pub struct Activity {
    pub steps: Vec<Step>,
    /// The requests that a later one may build on without showing it.
    pub setup: Vec<Setup>,
    /// Whether it has a write that a replay can send.
    pub writes: bool,
}

/// One request, with what is known of it.
struct Sent<'a> {
    entry: &'a Capture,
    fields: &'a [Use],
    /// The session's requests before it, and their fields.
    earlier: (&'a [Capture], &'a [Vec<Use>]),

    /// The shape of its path.
    path: String,
    purpose: Purpose,
    action: Action,
    keys: Keys,
}

/// The [`Activity`] of requests from a log, which has neither responses nor keyed hashes.
pub fn activity_of_logged(host: Option<String>, requests: Vec<Request>) -> Activity {
    let fields_of = |request: &Request| {
        let mut uses = Vec::new();
        each_field(request, |address, field, value| {
            if field.part != Part::Header || value.contains("{{") {
                uses.push(Use::new(
                    address,
                    field,
                    value,
                    format!("{:x}", text_key(value)),
                ));
            }
        });
        uses
    };
    let uses: Vec<Vec<Use>> = requests.iter().map(fields_of).collect();
    let entry = |request| Capture {
        host: host.clone(),
        request,
        ..Capture::default()
    };
    let mut entries: Vec<Capture> = requests.into_iter().map(entry).collect();
    // The request after a write's redirect shows where that led.
    for next in 1..entries.len() {
        let (write, follower) = (&entries[next - 1].request, &entries[next].request);
        if write.write_method().is_none()
            || !matches!(write.status, Some(301..=303))
            || follower.method != "GET"
        {
            continue;
        }
        let path = path_shape(&follower.target);
        for field in uses[next].iter().filter(|field| {
            matches!(field.part, Part::Path | Part::Query) && may_vary(&field.value)
        }) {
            let place = format!("location:{path}>{}", field.address);
            entries[next - 1]
                .offers
                .insert(place, vec![Offered(field.tag.as_str().into(), 0)]);
        }
    }
    Activity::of(&entries, &uses)
}

impl Activity {
    pub(crate) fn of(entries: &[Capture], uses: &[Vec<Use>]) -> Self {
        let requests = || entries.iter().map(|entry| &entry.request);
        let purposes = purposes(requests());
        let made_up = made_up_secrets(requests(), &purposes);
        let keys = Keys::on(entries.iter().find_map(|entry| entry.host.as_deref()));
        let mut showings = Showings::new(entries);
        let mut setup = setup::Builder::new(entries);
        let mut steps = Vec::with_capacity(entries.len());
        let mut logged_in = Vec::new();
        let mut picks = picks(entries, uses, keys);
        // The latest write, and the request that its redirects lead to next.
        let mut latest: Option<(usize, Option<usize>)> = None;
        for (index, entry) in entries.iter().enumerate() {
            let request = &entry.request;
            if request.write_method().is_none() && is_static_file(&request.target) {
                continue;
            }
            let path = path_shape(&request.target);
            let sent = Sent {
                entry,
                fields: &uses[index],
                earlier: (&entries[..index], &uses[..index]),
                action: Action::of(request, &uses[index], &path, purposes[index]),
                path,
                purpose: purposes[index],
                keys,
            };
            let mentions = sent.mentions();
            let change = sent.change(&mentions);
            let after = match (&mut latest, change.is_some()) {
                (_, true) => Some((
                    latest.insert((index, follower(entries, index))).0,
                    Distance::Answer,
                )),
                (_, false) if sent.action.changes_visitor => latest.take().and(None),
                (Some((write, next)), false) if *next == Some(index) => {
                    *next = follower(entries, index);
                    Some((*write, Distance::Landing))
                }
                (latest, false) => latest.map(|(write, _)| (write, Distance::Later)),
            };
            let mut step = Step {
                request: index as u32,
                action: key(sent.action.key, keys.host),
                outcome: sent.outcome(),
                mentions,
                change,
                after: after.map(|(write, distance)| (write as u32, distance)),
                secrets: sent.secrets(|secret| made_up.get(secret), &mut logged_in),
                picks: picks.remove(&index).unwrap_or_default(),
                ..Step::default()
            };
            showings.read(&sent, &mut step);
            setup.read(&sent, &step);
            steps.push(step);
        }
        if let Some(last) = steps.last_mut() {
            last.is_last = true;
        }
        Self {
            steps,
            setup: setup.finish(),
            writes: requests()
                .any(|request| request.write_method().is_some() && request.body.is_some()),
        }
    }
}

/// What is taken from each response, but for tokens and for what its own request had sent.
fn picks(entries: &[Capture], uses: &[Vec<Use>], keys: Keys) -> HashMap<usize, Vec<Pick>> {
    let mut picks: HashMap<usize, Vec<Pick>> = HashMap::default();
    for (entry, fields) in entries.iter().zip(uses) {
        let ties = entry
            .request
            .live
            .iter()
            .filter(|live| !live.field.starts_with("header:"));
        for live in ties.take(MAX_PICKS) {
            let (from, field) = (
                live.from as usize,
                fields.iter().find(|field| field.address == live.field),
            );
            let says_nothing = |field: &Use| {
                is_word_in_link(&field.address, &field.value)
                    || uses[from].iter().any(|sent| sent.tag == field.tag)
            };
            if let Some(field) = field.filter(|field| {
                !field.value.contains("{{")
                    && !says_nothing(field)
                    && !is_static_file(&entry.request.target)
            }) {
                picks.entry(from).or_default().push(Pick {
                    place: text_key(&live.place),
                    value: keys.of_tag(&field.tag),
                    listed: live.listed,
                    is_link: live.place.starts_with("link:"),
                });
            }
        }
    }
    picks
}

impl Sent<'_> {
    fn outcome(&self) -> Outcome {
        let request = &self.entry.request;
        let expected = request.expect.as_deref();
        match request.status {
            Some(404 | 410) => Outcome::Missing,
            Some(400..) => Outcome::Refused,
            _ if expected.is_some_and(|it| it.reports_error) || self.has_wrong_secret() => {
                Outcome::Refused
            }
            Some(301..=303) => Outcome::Redirect,
            Some(200) if expected.is_none_or(|it| it.media.as_deref() == Some("text/html")) => {
                Outcome::Page
            }
            _ => Outcome::Served,
        }
    }

    fn has_wrong_secret(&self) -> bool {
        let is_wrong =
            |field: &Use| Placeholder::whole(&field.value).is_some_and(|it| it.role == Role::Wrong);
        self.fields.iter().any(is_wrong)
    }

    /// The fields that may name the account which a password goes with.
    fn account_fields(&self) -> impl Iterator<Item = &Use> {
        let is_beside_password = |field: &&Use| {
            !matches!(field.part, Part::Path | Part::Header | Part::Name)
                && !field.address.starts_with("header:")
        };
        let ranked = || {
            self.fields
                .iter()
                .filter(is_beside_password)
                .filter_map(|field| Some((account_rank(&field.key)?, field)))
        };
        // A bare `name` is the account's only for want of a better one.
        let least = ranked().map(|(rank, _)| rank).max().unwrap_or(0).min(2);
        ranked()
            .filter(move |(rank, field)| {
                *rank >= least && !field.value.contains("{{") && !names_a_login(&field.value)
            })
            .map(|(_, field)| field)
    }

    fn secrets<'p>(
        &self,
        made_up: impl Fn(&Placeholder) -> Option<&'p Placeholder>,
        logged_in: &mut Vec<Key>,
    ) -> Vec<Secret> {
        let mut secrets: Vec<Secret> = Vec::new();
        for field in self
            .fields
            .iter()
            .filter(|field| field.value.starts_with("{{secret"))
        {
            let Some(placeholder) = Placeholder::whole(&field.value) else {
                continue;
            };
            let first = made_up(&placeholder);
            let is_credential = self
                .purpose
                .takes_as_credential(&field.address, &placeholder);
            let is_basic = field.part == Part::Header;
            let used = match self.purpose {
                _ if !placeholder.is_password() && is_credential => continue,
                _ if !placeholder.is_password() => SecretUse::Content,
                Purpose::SetsPassword { .. } if !is_credential => SecretUse::SetsPassword,
                _ if !is_credential => SecretUse::StoresPassword,
                purpose => SecretUse::Login {
                    is_named: is_basic || purpose != Purpose::Login { is_named: false },
                    is_confirmed: self.outcome() == Outcome::Redirect || self.hands_out_a_login(),
                },
            };
            let mut accounts: Vec<Key> = match placeholder.account.as_deref().filter(|_| is_basic) {
                Some(account) => vec![self.keys.of_account(account, self.entry)],
                None if used == SecretUse::Content => Vec::new(),
                None => (self
                    .account_fields()
                    .map(|field| self.keys.of_account(&field.value, self.entry)))
                .collect(),
            };
            if accounts.is_empty() && used != SecretUse::Content {
                accounts.clone_from(logged_in);
            } else if matches!(used, SecretUse::Login { .. }) || logged_in.is_empty() {
                logged_in.clone_from(&accounts);
            }
            // The hash of `Basic` is that of the account too, and a log has none.
            let is_known = !is_basic && self.entry.request.expect.is_some();
            let placeholder = first.unwrap_or(&placeholder).to_string();
            if secrets.iter().all(|known| known.placeholder != placeholder) {
                secrets.push(Secret {
                    placeholder,
                    value: is_known.then(|| self.keys.of_tag(&field.tag)),
                    accounts,
                    used,
                    is_made_up: first.is_some(),
                });
            }
        }
        secrets
    }

    fn hands_out_a_login(&self) -> bool {
        let is_token =
            |place: &String| place.starts_with("json:") && is_secret_name(name_of(place));
        self.entry
            .cookies_set
            .iter()
            .any(|(_, value)| !value.is_empty())
            || self.entry.offers.keys().any(is_token)
    }
}

//! Where the value of each secret comes from: from the user, or made up.

use foldhash::HashMap;
use request_fields::visit_request;
use suite_records::{Request, Session};
use suite_redaction::{Placeholder, Role, SecretSort};

use crate::REFERER;
use crate::purpose::{Purpose, may_hold_a_secret, purposes};

/// For each secret of a session that is made up, the one whose value it has: mostly itself.
///
/// Its first use decides. So a password that a session sets and then logs in with is made up, and
/// one that it logs in with and then confirms is not.
pub(crate) fn made_up_secrets<'a>(
    requests: impl Iterator<Item = &'a Request>,
    purposes: &[Purpose],
) -> HashMap<Placeholder, Placeholder> {
    let mut firsts: HashMap<Placeholder, Option<Placeholder>> = HashMap::default();
    // A log does not tell which values were equal, so an account has one new password there.
    let mut logged: HashMap<Option<String>, Placeholder> = HashMap::default();
    for (request, purpose) in requests.zip(purposes) {
        let in_headers = request
            .headers
            .iter()
            .any(|(_, value)| value.contains("{{secret"));
        if !in_headers && !may_hold_a_secret(request) {
            continue;
        }
        visit_request(request, |address, field| {
            let secrets = Placeholder::find_all(field.value).map(|(_, placeholder)| placeholder);
            for secret in secrets.filter(|it| it.is_secret() && !address.starts_with(REFERER)) {
                let is_logged = request.expect.is_none() && secret.is_password();
                firsts.entry(secret.clone()).or_insert_with(|| {
                    match purpose.takes_as_credential(address, &secret) {
                        true => logged
                            .get(&secret.account)
                            .filter(|_| is_logged && matches!(purpose, Purpose::Login { .. }))
                            .cloned(),
                        false if is_logged => Some(
                            logged
                                .entry(secret.account.clone())
                                .or_insert(secret)
                                .clone(),
                        ),
                        false => Some(secret),
                    }
                });
            }
        });
    }
    let made_up = firsts
        .into_iter()
        .filter_map(|(secret, first)| Some((secret, first?)));
    made_up.collect()
}

/// What a secret's placeholder is filled with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The user's value for this placeholder.
    Given(Placeholder),
    /// This value, which was made up for that placeholder.
    MadeUp(Placeholder, String),
    /// A value that the application will refuse. For a new secret, it must be too short to be valid.
    Wrong { is_new: bool },
}

/// The secrets of one session that the user does not simply give.
#[derive(Clone, Debug, Default)]
pub struct SecretOrigins(HashMap<Placeholder, Origin>);

impl SecretOrigins {
    pub fn of(&self, secret: &Placeholder) -> Origin {
        self.0
            .get(secret)
            .cloned()
            .unwrap_or_else(|| Origin::Given(secret.clone()))
    }

    /// Takes those secrets as given that the user has a line for.
    pub fn with_lines(mut self, has_line: impl Fn(&Placeholder) -> bool) -> Self {
        for (own, origin) in &mut self.0 {
            let Origin::MadeUp(first, _) = &*origin else {
                continue;
            };
            let given = [first, own]
                .into_iter()
                .find(|secret| has_line(secret))
                .cloned();
            if let Some(secret) = given {
                *origin = Origin::Given(secret);
            }
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Settles the secrets of a suite's sessions, which it must meet in the order of their replay.
#[derive(Default)]
pub struct SecretPlan {
    /// By the session and the placeholder that they were made up for.
    values: HashMap<String, String>,
    counts: HashMap<u8, usize>,
    /// By account, for suites that do not say which secrets are the same.
    set_passwords: HashMap<String, Origin>,
}

impl SecretPlan {
    pub fn add(&mut self, session: &Session) -> SecretOrigins {
        let purposes = purposes(session.requests.iter());
        let made_up = made_up_secrets(session.requests.iter(), &purposes);
        let mut origins = HashMap::default();
        for same in &session.links.same_secrets {
            let (Some(secret), Some(other)) = (
                Placeholder::whole(&same.secret),
                Placeholder::whole(&same.other),
            ) else {
                continue;
            };
            let origin = match &same.session {
                _ if other.role == Role::Wrong => Origin::Wrong {
                    is_new: made_up.contains_key(&secret),
                },
                Some(id) => self.make_up(id, other),
                None => Origin::Given(other),
            };
            origins.insert(secret, origin);
        }
        let mut made_up = Vec::from_iter(made_up);
        made_up.sort();
        for (secret, first) in made_up {
            let origin = origins.get(&secret).or(origins.get(&first)).cloned();
            let origin = origin.unwrap_or_else(|| self.make_up(&session.id, first));
            origins.insert(secret, origin);
        }
        for (request, purpose) in session.requests.iter().zip(&purposes) {
            if matches!(purpose, Purpose::SetsPassword { .. }) {
                visit_request(request, |_, field| {
                    let wrong = Placeholder::whole(field.value).filter(|it| it.role == Role::Wrong);
                    origins.extend(wrong.map(|wrong| (wrong, Origin::Wrong { is_new: true })));
                });
            }
        }
        if session.links.uses.is_none() {
            self.follow_accounts(session, &purposes, &mut origins);
        }
        SecretOrigins(origins)
    }

    fn follow_accounts(
        &mut self,
        session: &Session,
        purposes: &[Purpose],
        origins: &mut HashMap<Placeholder, Origin>,
    ) {
        for (request, purpose) in session.requests.iter().zip(purposes) {
            let sets = matches!(purpose, Purpose::SetsPassword { .. })
                && request.status.is_none_or(|status| status < 400);
            if !sets && self.set_passwords.is_empty() {
                continue;
            }
            visit_request(request, |_, field| {
                for (_, secret) in
                    Placeholder::find_all(field.value).filter(|(_, it)| it.is_secret())
                {
                    let Some(account) =
                        secret.account.clone().filter(|account| !account.is_empty())
                    else {
                        continue;
                    };
                    match (origins.get(&secret), self.set_passwords.get(&account)) {
                        (Some(own), set)
                            if sets && set != Some(own) && is_made_up_for(own, &secret) =>
                        {
                            drop(self.set_passwords.insert(account, own.clone()))
                        }
                        (None, Some(set)) => drop(origins.insert(secret, set.clone())),
                        _ => {}
                    }
                }
            });
        }
    }

    fn make_up(&mut self, session: &str, secret: Placeholder) -> Origin {
        let seed = format!(
            "{session} {}:{}",
            secret.name,
            secret.account.as_deref().unwrap_or_default()
        );
        let sort = SecretSort::of(&secret);
        let value = self.values.entry(seed).or_insert_with_key(|seed| {
            let count = self.counts.entry(sort as u8).or_default();
            sort.make_up(secret.role, seed, std::mem::replace(count, *count + 1))
        });
        Origin::MadeUp(secret, value.clone())
    }
}

fn is_made_up_for(origin: &Origin, secret: &Placeholder) -> bool {
    matches!(origin, Origin::MadeUp(own, _) if own == secret)
}

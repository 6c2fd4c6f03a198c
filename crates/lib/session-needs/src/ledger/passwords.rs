//! Which secrets of different sessions are the same, and which write set a password.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::things::Things;
use super::{Link, Write};
use crate::{Key, Secret, SecretUse, Step, key};

/// Past this many of one sort, those so far are forgotten.
const MAX_REMEMBERED: usize = 100_000;
/// The account of a password that is set with none, as after a link from a mail.
const ANY_ACCOUNT: Key = 0;
/// The value of a password where the source does not tell.
const ANY_VALUE: Key = 0;

/// The placeholder that all others for one value follow.
#[derive(Clone)]
struct Origin {
    /// The session that makes it up, unless the user gives it.
    session: Option<u32>,
    placeholder: Box<str>,
}

struct Set {
    write: Write,
    origin: Origin,
    /// The action of a request that was taken for a login, and did not call itself one.
    doubtful_login: Option<Key>,
}

/// The secrets of a session that has not ended.
#[derive(Default)]
struct Open {
    /// The placeholders that follow another.
    followed: HashMap<Box<str>, Origin>,
    /// Those that are made up, and whether a request with each was accepted.
    made_up: BTreeMap<Box<str>, bool>,
}

#[derive(Default)]
pub(super) struct Passwords {
    /// By value.
    made_up: HashMap<Key, Origin>,
    /// By account and value.
    set: HashMap<Key, Set>,
    by_session: HashMap<u32, Open>,
    /// The accounts that were surely logged in to, alone and with each password that did it.
    confirmed: HashSet<Key>,
}

fn login(account: Key, secret: &Secret) -> Key {
    key(account, secret.value.unwrap_or(ANY_VALUE))
}

impl Passwords {
    pub fn start_again(&mut self) {
        *self = Self {
            confirmed: std::mem::take(&mut self.confirmed),
            ..Self::default()
        };
    }

    pub fn read(
        &mut self,
        here: Write,
        step: &Step,
        is_accepted: bool,
        things: &mut Things,
        links: &mut Vec<Link>,
    ) {
        for secret in &step.secrets {
            if let SecretUse::Login {
                is_named,
                is_confirmed,
            } = secret.used
            {
                self.log_in(here, secret, step.action, things, links);
                self.check_login(secret, step.action, is_confirmed, links);
                let is_new = |account: &Key| !things.has_seen(*account);
                if !is_named && is_accepted && secret.accounts.iter().all(is_new) {
                    self.set(here, secret, Some(step.action));
                }
            } else if secret.is_made_up {
                self.make_up(here.session, secret, is_accepted, links);
                if secret.used != SecretUse::Content && is_accepted {
                    self.set(here, secret, None);
                }
            }
        }
        if step.is_last
            && let Some(open) = self.by_session.remove(&here.session)
        {
            let refused = open
                .made_up
                .into_iter()
                .filter(|(_, was_accepted)| !was_accepted);
            links.extend(refused.map(|(secret, _)| Link::WrongSecret {
                secret: secret.into(),
            }));
        }
    }

    fn log_in(
        &mut self,
        here: Write,
        secret: &Secret,
        action: Key,
        things: &mut Things,
        links: &mut Vec<Link>,
    ) {
        let logins = || {
            secret
                .accounts
                .iter()
                .map(|&account| login(account, secret))
        };
        let is_first = !logins().any(|login| things.has_seen(login));
        let set = logins().find_map(|login| self.set.get(&login));
        let set = set.or_else(|| {
            self.set
                .get(&key(ANY_ACCOUNT, secret.value?))
                .filter(|_| is_first)
        });
        let Some(set) = set.filter(|set| set.doubtful_login != Some(action)) else {
            return logins().for_each(|login| things.see(login));
        };
        links.push(Link::Use {
            request: here.request,
            write: set.write,
            value: None,
        });
        self.follow(here.session, secret, set.origin.clone(), links);
    }

    /// An account has one password at a time, so one that never clearly worked beside one that did was wrong.
    fn check_login(
        &mut self,
        secret: &Secret,
        action: Key,
        is_confirmed: bool,
        links: &mut Vec<Link>,
    ) {
        for &account in secret.accounts.iter().filter(|_| secret.value.is_some()) {
            let login = login(account, secret);
            let [any, this] = [account, login].map(|own| key(own, action));
            if is_confirmed && self.confirmed.len() < 4 * MAX_REMEMBERED {
                self.confirmed.extend([any, this]);
            } else if !is_confirmed
                && self.confirmed.contains(&any)
                && !self.confirmed.contains(&this)
                && !self.set.contains_key(&login)
            {
                let secret = secret.placeholder.clone();
                links.push(Link::WrongSecret { secret });
            }
        }
    }

    fn make_up(&mut self, session: u32, secret: &Secret, is_accepted: bool, links: &mut Vec<Link>) {
        let own = &mut self.by_session.entry(session).or_default().made_up;
        *own.entry(secret.placeholder.as_str().into()).or_default() |= is_accepted;
        // A log does not tell cards apart, and one test card is then as good as another.
        let in_log = (secret.used == SecretUse::Content).then(|| {
            secret
                .placeholder
                .bytes()
                .fold(0, |hash, byte| key(hash, byte.into()))
        });
        let Some(value) = secret.value.or(in_log).filter(|_| is_accepted) else {
            return;
        };
        if self.made_up.len() == MAX_REMEMBERED {
            self.made_up.clear();
        }
        let first = self
            .made_up
            .entry(value)
            .or_insert_with(|| own_origin(session, secret));
        let first = first.clone();
        self.follow(session, secret, first, links);
    }

    fn follow(&mut self, session: u32, secret: &Secret, origin: Origin, links: &mut Vec<Link>) {
        let is_itself = *origin.placeholder == *secret.placeholder
            && origin.session == secret.is_made_up.then_some(session);
        let followed = &mut self.by_session.entry(session).or_default().followed;
        if is_itself || followed.contains_key(&*secret.placeholder) {
            return;
        }
        links.push(Link::SameSecret {
            secret: secret.placeholder.clone(),
            session: origin.session,
            other: origin.placeholder.to_string(),
        });
        followed.insert(secret.placeholder.as_str().into(), origin);
    }

    fn set(&mut self, write: Write, secret: &Secret, doubtful_login: Option<Key>) {
        if self.set.len() >= 2 * MAX_REMEMBERED {
            self.set.clear();
        }
        let open = self.by_session.get(&write.session);
        let origin = open
            .and_then(|open| open.followed.get(&*secret.placeholder))
            .cloned();
        let origin = origin.unwrap_or_else(|| own_origin(write.session, secret));
        let is_sure = secret.used == SecretUse::SetsPassword;
        let values = [secret.value, is_sure.then_some(ANY_VALUE)]
            .into_iter()
            .flatten();
        let logins = values.flat_map(|value| {
            secret
                .accounts
                .iter()
                .map(move |&account| key(account, value))
        });
        let of_anyone = secret
            .value
            .filter(|_| is_sure && secret.accounts.is_empty());
        for login in logins.chain(of_anyone.map(|value| key(ANY_ACCOUNT, value))) {
            let origin = origin.clone();
            self.set.insert(
                login,
                Set {
                    write,
                    origin,
                    doubtful_login,
                },
            );
        }
    }
}

fn own_origin(session: u32, secret: &Secret) -> Origin {
    Origin {
        session: secret.is_made_up.then_some(session),
        placeholder: secret.placeholder.as_str().into(),
    }
}

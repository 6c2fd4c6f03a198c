//! From what the ledger found for a session to the fields of its record.

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use session_needs::Link;
use suite_records::{Links, LiveValue, Place, SameSecret, Spool, Use};
use suite_redaction::{Placeholder, Role};

const ID_BYTES: usize = size_of::<u128>();
/// Further uses of one session are left out, so that its record stays within the limit.
const MAX_USES: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub enum Note {
    Link(Link),
    NeededBy(u32),
}

/// The id of each session, by its number.
pub struct Ids {
    spool: Spool,
    count: u32,
}

impl Ids {
    pub fn new(bytes_in_memory: usize) -> Self {
        Self {
            spool: Spool::with_memory(bytes_in_memory),
            count: 0,
        }
    }

    pub fn len(&self) -> u32 {
        self.count
    }

    pub fn push(&mut self, id: u128) -> Result<()> {
        self.count = self
            .count
            .checked_add(1)
            .context("the input has more than 4 billion sessions")?;
        self.spool.push(&id.to_le_bytes()).map(drop)
    }

    fn get(&self, session: u32) -> Result<String> {
        let place = Place {
            offset: u64::from(session) * ID_BYTES as u64,
            length: ID_BYTES as u32,
        };
        let bytes = self
            .spool
            .record(place)?
            .try_into()
            .ok()
            .context("internal error")?;
        Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
    }
}

/// All but `setup`.
pub fn links_of(
    own: u32,
    notes: impl Iterator<Item = Result<Note>>,
    ids: &Ids,
    places: &[Box<str>],
) -> Result<Links> {
    let mut links = Links::default();
    let mut uses: Vec<Use> = Vec::new();
    let mut needing = HashSet::default();
    let mut needed: HashMap<u32, String> = HashMap::default();
    for note in notes {
        match note? {
            Note::NeededBy(session) => drop(needing.insert(session)),
            Note::Link(Link::Use {
                request,
                write,
                value,
            }) => {
                if write.session != own && !needed.contains_key(&write.session) {
                    let id = ids.get(write.session)?;
                    links.needs.push(id.clone());
                    needed.insert(write.session, id);
                }
                let value = value.map(|(field, source)| LiveValue {
                    field,
                    from: source.from,
                    place: places[source.place as usize].to_string(),
                    position: source.position.into(),
                    others: source.others.into(),
                    label: source.label,
                    listed: source.listed,
                    new_since: source.new_since,
                });
                let session = needed.get(&write.session).cloned();
                let new = Use {
                    request,
                    session,
                    write: write.request,
                    value,
                };
                let mut of_request = uses
                    .iter()
                    .rev()
                    .take_while(|known| known.request == request);
                let says_the_same = |known: &Use| {
                    (&known.session, known.write) == (&new.session, new.write)
                        && (new.value.is_none() || known.value == new.value)
                };
                if !of_request.any(says_the_same) && uses.len() < MAX_USES {
                    uses.push(new);
                }
            }
            Note::Link(Link::SameSecret {
                secret,
                session,
                other,
            }) => {
                let session = session.map(|session| ids.get(session)).transpose()?;
                links.same_secrets.push(SameSecret {
                    secret,
                    session,
                    other,
                });
            }
            Note::Link(Link::WrongSecret { secret }) => {
                let placeholder = Placeholder::whole(&secret).context("internal error")?;
                let other = Placeholder {
                    role: Role::Wrong,
                    ..placeholder
                }
                .to_string();
                links.same_secrets.retain(|same| same.secret != secret);
                links.same_secrets.push(SameSecret {
                    secret,
                    session: None,
                    other,
                });
            }
        }
    }
    links.uses = Some(uses);
    links.needed_by = needing.len() as u64;
    Ok(links)
}

//! A session with only some of its requests.

use std::collections::BTreeSet;

use anyhow::Result;
use suite_records::{Links, Request, Session};

/// The record of the requests with these recorded numbers, without `why`.
///
/// Cutting a session that was cut before gives the same bytes as cutting the whole.
pub(crate) fn cut(record: &[u8], numbers: &BTreeSet<u32>) -> Result<Vec<u8>> {
    let mut session: Session = serde_json::from_slice(record)?;
    let old = std::mem::take(&mut session.links);
    let numbered = (0..)
        .map(|place| old.number_of(place))
        .zip(session.requests);
    let (kept, mut requests): (Vec<u32>, Vec<Request>) = numbered
        .filter(|(number, _)| numbers.contains(number))
        .unzip();
    let moved = |place: u32| Some(kept.binary_search(&old.number_of(place as usize)).ok()? as u32);
    for request in &mut requests {
        // Only a `Referer` can have lost its source.
        request.live.retain_mut(|live| {
            live.new_since = live.new_since.and_then(moved);
            moved(live.from).map(|from| live.from = from).is_some()
        });
    }
    let mut links = Links {
        kept: Some(kept),
        needed_by: 0,
        ..old
    };
    if let Some(uses) = &mut links.uses {
        let is_told = |id: &String, uses: &[suite_records::Use]| {
            uses.iter().any(|it| it.session.as_ref() == Some(id))
        };
        let all = uses.clone();
        uses.retain(|it| numbers.contains(&it.request));
        links
            .needs
            .retain(|id| is_told(id, uses) || !is_told(id, &all));
    }
    if let Some(setup) = &mut links.setup {
        setup.retain(|it| numbers.contains(&it.request));
    }
    let session = Session {
        requests,
        links,
        why: None,
        ..session
    };
    Ok(serde_json::to_vec(&session)?)
}

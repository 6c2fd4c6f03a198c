//! How a session is named in file names.

const LONGEST_PLAIN_ID: usize = 64;

/// A file name for one occurrence of a session: `ID-OCCURRENCE`.
///
/// Suites can be written by anybody, so an id that could mean something to a shell or a file
/// system is replaced by `_` and its hash. Capitals count as such: some file systems fold them.
pub fn session_key(id: &str, occurrence: u32) -> String {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let starts_plain = id.bytes().next().is_some_and(is_plain);
    let stays_plain = id
        .bytes()
        .all(|byte| is_plain(byte) || b"-_".contains(&byte));
    if starts_plain && stays_plain && id.len() <= LONGEST_PLAIN_ID {
        return format!("{id}-{occurrence}");
    }
    let hash = blake3::hash(id.as_bytes()).to_hex();
    format!("_{}-{occurrence}", &hash[..32])
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_plain_id_stays_readable() {
        assert_eq!(session_key("9f2c", 1), "9f2c-1");
    }

    #[test]
    fn other_ids_become_distinct_plain_names() {
        let long = "a".repeat(300);
        let ids = ["", "..", "../a", "-rf", "a b", "$(a)", "A", "é", &long];
        let keys: HashSet<String> = ids.iter().map(|id| session_key(id, 0)).collect();
        assert_eq!(keys.len(), ids.len());
        for key in keys {
            let hash = key.strip_prefix('_').unwrap().strip_suffix("-0").unwrap();
            assert!(hash.bytes().all(|byte| byte.is_ascii_hexdigit()), "{key}");
        }
    }
}

//! Harmless values for secrets that open nothing: a card number, a new password, a stored key.

use crate::values::card_check;
use crate::{Placeholder, Role, words};

/// Numbers that payment services publish for tests. No bank honours them.
const TEST_CARDS: [&str; 4] = [
    "4242424242424242",
    "5105105105105100",
    "4000056655665556",
    "5200828282828210",
];

/// What form a secret has, going by its placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretSort {
    Card,
    CardCode,
    Iban,
    /// A bank account's or a person's number.
    Number,
    Pin,
    OneTimeCode,
    Password,
    Key,
}

impl SecretSort {
    pub fn of(placeholder: &Placeholder) -> Self {
        let words = words(&placeholder.name);
        let joined = words.concat();
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        let has_stem = |stems: &[&str]| stems.iter().any(|stem| joined.contains(stem));
        if has(&["pin"]) {
            Self::Pin
        } else if placeholder.is_password() {
            Self::Password
        } else if has(&["otp", "totp"])
            || has_stem(&["otpcode", "mfacode", "recoverycode", "backupcode"])
        {
            Self::OneTimeCode
        } else if has(&["cvv", "cvc", "csc"]) || has_stem(&["securitycode"]) {
            Self::CardCode
        } else if has(&["token", "key", "secret"]) {
            Self::Key
        } else if has(&["iban"]) {
            Self::Iban
        } else if has(&["cc", "pan"])
            || has_stem(&["card", "ccnum"])
            || ["number", "num"].contains(&&*joined)
        {
            Self::Card
        } else if has(&["ssn"])
            || has_stem(&["accountnum", "bankaccount", "routingnum", "sortcode"])
        {
            Self::Number
        } else {
            Self::Key
        }
    }

    /// Whether such a value is data wherever it stands, and never a credential.
    pub fn is_data(self) -> bool {
        matches!(
            self,
            Self::Card | Self::CardCode | Self::Iban | Self::Number
        )
    }

    /// `seed` tells secrets apart, and `ordinal` those of this sort that have few values to choose from.
    pub fn make_up(self, role: Role, seed: &str, ordinal: usize) -> String {
        let hash = blake3::hash(seed.as_bytes());
        let number = u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]));
        let hex = hash.to_hex();
        match self {
            Self::Card => TEST_CARDS
                .get(ordinal)
                .map_or_else(|| further_card(ordinal), |card| (*card).to_owned()),
            Self::CardCode => (100 + (23 + ordinal) % 900).to_string(),
            Self::Iban => iban(ordinal),
            // No person's number starts with 9.
            Self::Number => (900_000_000 + number % 100_000_000).to_string(),
            Self::Pin => (1000 + number % 9000).to_string(),
            Self::OneTimeCode => (100_000 + number % 900_000).to_string(),
            _ if role == Role::SecretNumber => (100_000_000 + number % 900_000_000).to_string(),
            // Both cases, a digit and a mark, which no format escapes.
            Self::Password => format!("Zq7-{}", &hex[..12]),
            Self::Key => format!("madeup{}", &hex[..26]),
        }
    }
}

/// In the range of the first test card.
fn further_card(ordinal: usize) -> String {
    let start = format!("424242{:09}", ordinal % 1_000_000_000);
    let check = card_check(format!("{start}0").as_bytes());
    format!("{start}{}", (10 - check) % 10)
}

/// At the bank that examples of British numbers name, which does not exist.
fn iban(ordinal: usize) -> String {
    let account = (98_765_432 + ordinal as u128) % 100_000_000;
    // The number with its letters as digits, and its country and `00` at the end.
    let digits = (32_142_829_123_456 * 100_000_000 + account) * 1_000_000 + 161_100;
    format!("GB{:02}WEST123456{account:08}", 98 - digits % 97)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::values::{is_card_number, is_iban};

    #[test]
    fn cards_and_ibans_pass_their_checks_and_differ() {
        let made_up = |sort: SecretSort| -> HashSet<String> {
            (0..50)
                .map(|ordinal| sort.make_up(Role::Secret, "", ordinal))
                .collect()
        };
        let (cards, ibans) = (made_up(SecretSort::Card), made_up(SecretSort::Iban));
        assert_eq!((cards.len(), ibans.len()), (50, 50));
        assert!(cards.iter().all(|card| is_card_number(card.as_bytes())));
        assert!(ibans.iter().all(|iban| is_iban(iban)));
    }

    #[test]
    fn a_name_tells_the_sort() {
        use SecretSort::*;
        for (name, sort) in [
            ("card[number]", Card),
            ("card_2", Card),
            ("card_cvc", CardCode),
            ("card_token", Key),
            ("new_pin", Pin),
            ("p:ann", Password),
            ("ssn", Number),
        ] {
            let placeholder = Placeholder::whole(&format!("{{{{secret:{name}}}}}")).unwrap();
            assert_eq!(SecretSort::of(&placeholder), sort, "{name}");
        }
    }
}

//! What a value's shape tells of it.

/// Whether a value looks drawn at random: a session id, a nonce, a digest, a UUID.
pub fn looks_like_token(value: &str) -> bool {
    let bytes = value.as_bytes();
    if bytes.len() < 10
        || !bytes
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_+/=.:~%|\\".contains(byte))
    {
        return false;
    }
    let has_digit = bytes.iter().any(u8::is_ascii_digit);
    let has_letter = bytes.iter().any(u8::is_ascii_alphabetic);
    if is_uuid(value) || (has_digit && has_letter && bytes.iter().all(u8::is_ascii_hexdigit)) {
        return true;
    }
    if bytes.len() < 16 || !has_letter {
        return false;
    }
    // Words change between letters and digits, or to upper case, far less often than chance does.
    let changes = bytes
        .windows(2)
        .filter(|pair| changes_class(pair[0], pair[1]))
        .count();
    let bytes_per_change = if has_digit { 5 } else { 4 };
    changes * bytes_per_change > bytes.len()
        || value
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(is_long_and_unspeakable)
}

/// Whether a field's name is itself drawn at random. `ctl00_Grid1_ctl02` and UUIDs are not.
pub fn is_random_name(name: &str) -> bool {
    name.len() >= 20
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && name.bytes().filter(u8::is_ascii_digit).count() > 2
        && (name.len() >= 32 || !name.bytes().all(|byte| byte.is_ascii_hexdigit()))
        && looks_like_token(name)
}

/// `8-4-4-4-12` hexadecimal digits.
pub fn is_uuid(value: &str) -> bool {
    value.len() == 36
        && value.bytes().enumerate().all(|(at, byte)| match at {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
}

fn changes_class(before: u8, after: u8) -> bool {
    before.is_ascii_alphanumeric()
        && after.is_ascii_alphanumeric()
        && (before.is_ascii_digit() != after.is_ascii_digit()
            || (before.is_ascii_lowercase() && after.is_ascii_uppercase()))
}

fn is_long_and_unspeakable(run: &str) -> bool {
    let vowels = run
        .bytes()
        .filter(|byte| b"aeiouAEIOU".contains(byte))
        .count();
    run.len() >= 20 && vowels * 4 < run.len() && !run.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether digits have the length, the start and the check digit of a payment card.
pub(crate) fn is_card_number(digits: &[u8]) -> bool {
    let is_issued = match (digits.len(), digits) {
        (16, [b'2', second, ..]) => (b'2'..=b'7').contains(second),
        (16, [b'3', b'5', ..] | [b'4' | b'5' | b'6', ..]) => true,
        (15, [b'3', b'4' | b'7', ..]) | (14, [b'3', b'0' | b'6' | b'8', ..]) | (13, [b'4', ..]) => {
            true
        }
        _ => false,
    };
    is_issued && card_check(digits) == 0
}

/// Zero for a card number whose last digit is right.
pub(crate) fn card_check(digits: &[u8]) -> u32 {
    let weighted = digits.iter().rev().enumerate().map(|(at, digit)| {
        let scaled = u32::from(digit - b'0') << (at % 2);
        scaled / 10 + scaled % 10
    });
    weighted.sum::<u32>() % 10
}

/// Whether letters and digits pass the check of an international bank account number.
pub(crate) fn is_iban(text: &str) -> bool {
    let digits: Vec<u32> = text
        .chars()
        .filter_map(|character| character.to_digit(36))
        .collect();
    let rotated = digits.iter().skip(4).chain(digits.iter().take(4));
    let remainder = rotated.fold(0, |rest, &digit| {
        (rest * if digit < 10 { 10 } else { 100 } + digit) % 97
    });
    let is_hexadecimal = digits.len() == 32 && digits.iter().all(|&digit| digit < 16);
    (15..=34).contains(&digits.len()) && remainder == 1 && !is_hexadecimal
}

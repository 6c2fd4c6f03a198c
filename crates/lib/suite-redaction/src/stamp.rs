//! Values that hold the time at which they were made.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// The Unix seconds that a whole value may stand for: as digits, as four bytes in base64, or as
/// the result of PHP's `uniqid`. Only a clock can tell whether it does.
pub fn stamped_times(value: &str) -> impl Iterator<Item = i64> {
    let [little, big] = packed(value).map_or([None; 2], |bytes| {
        [u32::from_le_bytes(bytes), u32::from_be_bytes(bytes)].map(Some)
    });
    let times = [digits(value), little, big, uniqid(value)];
    times.into_iter().flatten().map(i64::from)
}

/// Seconds or milliseconds.
fn digits(value: &str) -> Option<u32> {
    let fits = matches!(value.len(), 10 | 13) && value.bytes().all(|byte| byte.is_ascii_digit());
    fits.then(|| value[..10].parse().ok())?
}

fn packed(value: &str) -> Option<[u8; 4]> {
    (value.len() == 8).then(|| STANDARD.decode(value).ok()?.try_into().ok())?
}

/// Eight hex digits of seconds and five of microseconds, then perhaps a number such as `4.12345678`.
fn uniqid(value: &str) -> Option<u32> {
    let (id, entropy) = value.split_at_checked(13)?;
    let is_entropy = entropy.len() == 10 && entropy.parse::<f64>().is_ok();
    let fits =
        id.bytes().all(|byte| byte.is_ascii_hexdigit()) && (entropy.is_empty() || is_entropy);
    fits.then(|| u32::from_str_radix(&id[..8], 16).ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_its_time() {
        let holds_it = |value: &str| stamped_times(value).any(|time| time == 0x67ce_b9e2);
        for value in [
            "1741601250",
            "1741601250123",
            "4rnOZw==",
            "Z8654g==",
            "67ceb9e20a1b2",
            "67ceb9e20a1b24.12345678",
        ] {
            assert!(holds_it(value), "{value}");
        }
        for value in ["", "174160125é", "17416012501", "67ceb9e20a1b2c"] {
            assert!(!holds_it(value), "{value}");
        }
    }
}

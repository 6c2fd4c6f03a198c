//! A client's address.

/// Whether a bare address is private, link-local or loopback.
#[inline]
pub fn is_private_address(address: &[u8]) -> bool {
    match address {
        [b'1', b'0', b'.', ..]
        | [b'1', b'2', b'7', b'.', ..]
        | [b'1', b'7', b'2', b'.', b'1', b'6'..=b'9', b'.', ..]
        | [b'1', b'7', b'2', b'.', b'2', b'0'..=b'9', b'.', ..]
        | [b'1', b'7', b'2', b'.', b'3', b'0'..=b'1', b'.', ..]
        | [b'f', b'c' | b'd', _, _, b':', ..]
        | b"::1" => true,
        [b'1', ..] => address.starts_with(b"192.168.") || address.starts_with(b"169.254."),
        [b':', ..] => address
            .strip_prefix(b"::ffff:")
            .is_some_and(is_private_address),
        _ => address.starts_with(b"fe80:"),
    }
}

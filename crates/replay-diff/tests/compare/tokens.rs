use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::run::{NONE, Run, changes, html_changes, typed};

const HEX: &str = "0123456789abcdef";
const LETTERS_AND_DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

fn drawn(random: &mut ChaCha8Rng, alphabet: &str, length: usize) -> String {
    (0..length)
        .map(|_| char::from(*alphabet.as_bytes().choose(random).unwrap()))
        .collect()
}

/// One token of each usual shape.
fn tokens(random: &mut ChaCha8Rng) -> Vec<String> {
    let (base64, url_safe) = (
        format!("{LETTERS_AND_DIGITS}+/"),
        format!("{LETTERS_AND_DIGITS}-_"),
    );
    vec![
        drawn(random, HEX, 32),
        drawn(random, HEX, 32).to_uppercase(),
        [8, 4, 4, 4, 12]
            .map(|length| drawn(random, HEX, length))
            .join("-"),
        drawn(random, LETTERS_AND_DIGITS, 64),
        drawn(random, &LETTERS_AND_DIGITS[26..], 32),
        drawn(random, &url_safe, 43),
        drawn(random, &base64, 43) + "=",
        drawn(random, &base64, 43)
            .replace('+', "%2B")
            .replace('/', "%2F"),
        format!(
            "eyJhbGciOiJIUzI1NiJ9.eyJzdWIi{}.{}",
            drawn(random, &url_safe, 20),
            drawn(random, &url_safe, 43)
        ),
    ]
}

#[test]
fn random_tokens_are_masked_and_the_id_beside_them_is_not() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..20 {
        for (old, new) in tokens(&mut random).into_iter().zip(tokens(&mut random)) {
            let page = |id, token: &str| {
                format!(
                    "<input name=x value='{token}'><a href='/order/{id}/{token}'>Pay</a><script>go(\"{token}\")</script>"
                )
            };
            assert_eq!(
                html_changes(&page(12, &old), &page(12, &new)),
                NONE,
                "{old} {new}"
            );
            assert_eq!(
                html_changes(&page(12, &old), &page(13, &new)),
                ["12 → 13"],
                "{old} {new}"
            );
        }
    }
}

#[test]
fn a_short_token_is_known_by_its_name() {
    for place in [
        "<input type=hidden name=_wpnonce value=@>",
        "<meta name=csrf-token content=@>",
        "<script nonce=@></script>",
        "<a href='/delete?id=4&amp;_wpnonce=@'>x</a>",
        "<script>var api = {\"nonce\":\"@\"}</script>",
    ] {
        let page = |token| place.replace('@', token);
        assert_eq!(
            html_changes(&page("4f1a09c2be"), &page("77d3e0a915")),
            NONE,
            "{place}"
        );
        assert_eq!(
            html_changes(&page("4f1a09c2be"), &page("undefined")).len(),
            1,
            "{place}"
        );
        assert_eq!(
            html_changes(&page("4f1a09c2be"), &page("")).len(),
            1,
            "{place}"
        );
    }
}

#[test]
fn codes_that_look_a_bit_like_tokens_are_compared() {
    for (old, new) in [
        ("B07XJ8C8F5", "B09G9FPHY6"),
        ("9780262033848", "9781593278281"),
        ("1HGCM82633A004352", "5YJSA1E26HF000337"),
        ("DE89370400440532013000", "DE02120300000000202051"),
        ("FR1420041010050500013M02606", "FR7630006000011234567890189"),
        (
            "SKU-8F3K-2L9Q-X1A7-B4ZZ-91QP",
            "SKU-1A2B-77XC-P0R3-M5NN-20WE",
        ),
        ("iPhone15ProMax256GB", "GalaxyS24Ultra512GB"),
        ("ShoppingCartController", "CheckoutFormValidator"),
        ("learning-python-5th-edition", "effective-java-3rd-edition"),
        (
            "3fa85f64-5717-4562-b3fc-2c963f66afa6",
            "3fa85f64-5717-4562-b3fc-2c963f66afa7",
        ),
        ("a8Kf3Lq9Zx2Wm7Rt5Yb1", "a8Kf3Lq9Zx2Wm7Rt5Yb2"),
        ("9f86d081884c7d659a2feaa0c55ad015", "null"),
    ] {
        let page = |code| format!("<a href='/p/{code}'>Item</a>");
        assert_eq!(html_changes(&page(old), &page(new)).len(), 1, "{old} {new}");
    }
}

#[test]
fn a_uuid_that_the_other_response_holds_is_an_id() {
    let (dune, emma) = (
        "3fa85f64-5717-4562-b3fc-2c963f66afa6",
        "c9bf9e57-1685-4c89-bafb-ff5af830be8a",
    );
    let page = |first| format!("<a href='/b/{first}'>Dune</a><a href='/b/{emma}'>Emma</a>");
    assert_eq!(
        html_changes(&page(dune), &page(emma)),
        [format!("{dune} → {emma}")]
    );
}

#[test]
fn a_value_is_not_masked_for_having_been_rebound() {
    let run = |price: &str| {
        let mut run = Run::new().html(&format!("<input type=hidden name=price value={price}>"));
        run.records[0]["rebound"] = serde_json::json!([{"field": "form:price", "value": price}]);
        run
    };
    assert_eq!(changes(&run("12.50"), &run("1.25")), ["12.50 → 1.25"]);
}

#[test]
fn a_placeholder_stands_for_any_token() {
    assert_eq!(
        html_changes("<p>{{token:csrf}}", "<p>9f86d081884c7d659a2feaa0c55ad015"),
        NONE
    );
    assert_eq!(html_changes("<p>{{token:csrf}}", "<p>none").len(), 1);
}

#[test]
fn each_replays_own_address_is_masked() {
    let run = |target: &str, link: &str| {
        let escaped = link.replace('/', r"\/");
        let encoded = link.replace(':', "%3A").replace('/', "%2F");
        let page =
            format!("<a href='{link}/a?next={encoded}'>shop</a><script>'{escaped}'</script>");
        Run::new()
            .html(&page)
            .header("location", link)
            .target(target)
    };
    let main = run("http://127.0.0.1:8080/", "http://127.0.0.1:8080");
    assert_eq!(
        changes(
            &main,
            &run("http://127.0.0.1:41234", "http://127.0.0.1:41234")
        ),
        NONE
    );
    assert_eq!(changes(&main, &run("https://shop", "https://shop")), NONE);
    assert_ne!(changes(&main, &run("https://shop", "http://shop")), NONE);
    assert_ne!(
        changes(
            &main,
            &run("http://127.0.0.1:8081", "http://127.0.0.1:9000")
        ),
        NONE
    );
}

#[test]
fn a_name_does_not_make_a_token_of_words_and_amounts() {
    for (old, new) in [
        ("<p>Session: 120.00", "<p>Session: 345.50"),
        ("<p>Token: Expired", "<p>Token: Renewed"),
        (
            "<input name=captcha_error value=REQUIRED>",
            "<input name=captcha_error value=INVALID>",
        ),
        (
            "<input name=csrf value=4f1a09c2be>",
            "<input name=csrf value=Undefined>",
        ),
        (
            "<input name=csrf value=4f1a09c2be>",
            "<input name=csrf value={{csrf_token}}>",
        ),
        (
            "<input name=csrf value=4f1a09c2be>",
            "<input name=csrf value=${token}>",
        ),
    ] {
        assert_ne!(html_changes(old, new), NONE, "{old} {new}");
    }
    let field = |value| format!("<input name=csrf value={value}>");
    assert_eq!(
        html_changes(&field("k3j9x1qq"), &field("{{token:csrf}}")),
        NONE
    );
}

#[test]
fn a_short_token_in_xml_is_known_by_its_name() {
    for (place, found) in [
        ("<csrf>@</csrf>", 0),
        ("<a:csrf_token type='s'><![CDATA[@]]></a:csrf_token>", 0),
        ("<field name='csrf' value='@'/>", 0),
        ("<csrf/><code>@</code>", 1),
        ("<field name='sku' value='@'/>", 1),
    ] {
        let run =
            |token| Run::new().respond("s", "/", typed("text/xml", &place.replace('@', token)));
        assert_eq!(
            changes(&run("k3j9x1qq"), &run("7pw2mz0d")).len(),
            found,
            "{place}"
        );
    }
}

//! Secrets are written nowhere, and come back from `--secrets` only where they were right.

use bookstore::{API_KEY, CARD_NUMBER, GRACE_PASSWORD, PASSWORD, pursue, use_the_api};

use super::{Recording, last_page};

/// The shape of the shop's cookies, form tokens and bearer tokens.
fn tokens_in(text: &str) -> Vec<&str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| word.len() == 32).collect()
}

#[test]
fn no_output_holds_a_secret() {
    let typo = "quiet-otter-lantern-8";
    let recording = Recording::of(|url| {
        pursue(url, "ada", typo, &["login"])?;
        pursue(
            url,
            "dan",
            PASSWORD,
            &["register", "buy", "upload", "reconsider"],
        )?;
        use_the_api(url)
    });
    let replay = recording.replay_as_recorded(&recording.fresh_shop("fresh"), "sessions");
    let (capture, sessions) = (recording.read("capture"), recording.read("sessions"));

    for output in [&capture, &sessions, &replay.stdout, &replay.stderr] {
        for secret in [PASSWORD, typo, CARD_NUMBER, API_KEY] {
            assert!(!output.contains(secret), "{secret} in {output}");
        }
        for shown in output.split("sessionid=").skip(1) {
            assert!(shown.starts_with("{{cookie:"), "{shown}");
        }
    }
    for session in recording.shell.ok("cat sessions").records("session") {
        assert_eq!(tokens_in(&session["requests"].to_string()), [""; 0]);
    }
    assert_eq!(tokens_in(&last_page(&replay, "POST /api/tokens")), [""; 0]);
}

#[test]
fn a_failed_login_fails_again() {
    let recording = Recording::of(|url| pursue(url, "ada", "not her password", &["login"]));
    let replay = recording.replay_as_recorded(&recording.fresh_shop("fresh"), "sessions");
    assert!(last_page(&replay, "POST /login").contains("Wrong name or password"));
}

#[test]
fn each_account_gets_its_own_password_and_a_wrong_one_is_no_success() {
    let recording = Recording::of(|url| {
        pursue(url, "ada", PASSWORD, &["login", "buy"])?;
        pursue(url, "grace", GRACE_PASSWORD, &["login", "buy"])
    });
    let shop = recording.fresh_shop("without");
    assert_eq!(recording.replay(&shop, "sessions").status, 1);
    assert_eq!(shop.new_orders().unwrap(), recording.orders[..1]);

    let secrets = format!("{}password:grace={GRACE_PASSWORD}\n", bookstore::secrets());
    recording.shell.write("secrets", secrets);
    let shop = recording.fresh_shop("with");
    recording.replay_as_recorded(&shop, "sessions");
    assert_eq!(shop.new_orders().unwrap(), recording.orders);
}

#[test]
fn a_missing_secret_is_named_before_anything_is_sent() {
    let recording = Recording::of(|url| {
        pursue(url, "dan", PASSWORD, &["register", "buy"])?;
        pursue(url, "ada", PASSWORD, &["login"])
    });
    recording.shell.write("secrets", "");
    let shop = recording.fresh_shop("fresh");
    let replay = recording.replay(&shop, "sessions");

    assert_eq!(replay.status, 2);
    assert!(
        replay.stderr.contains("missing: password (for ada)."),
        "{}",
        replay.stderr
    );
    let query = "SELECT name FROM accounts WHERE name = 'dan'";
    assert!(shop.select(query).unwrap().is_empty());
}

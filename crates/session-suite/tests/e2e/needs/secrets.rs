//! Each secret has its own place.

use super::{Recording, Visitor};

const GIVEN: &str = "Live-login-3";

#[test]
fn the_given_password_goes_to_logins_alone() {
    let recording = Recording::of(|recorder| {
        let mut admin = Visitor::new(recorder, 1);
        admin.post("/login", "username=admin&password=first-pass-1");
        for password in [
            "other-pass-2",
            "third-pass-3",
            "other-pass-2",
            "first-pass-1",
        ] {
            admin.post(
                "/connections",
                &format!(r#"{{"user":"robot","password":"{password}"}}"#),
            );
        }
        admin.post("/confirm", "current_password=first-pass-1");
        admin.post(
            "/snippets",
            "text=export+DB_PASSWORD%3D%22Prod-db-secret-1%22",
        );
        admin.post("/settings", "webhook_secret=whsec-4815162342");
        let mut other = Visitor::new(recorder, 2);
        other.post("/login", "username=admin&password=first-pass-1");
        other.post(
            "/connections",
            r#"{"user":"crane","password":"third-pass-3"}"#,
        );
    });

    let (notes, ran) = recording.replay("cat sessions", "");
    let with_given = notes
        .mock
        .seen()
        .into_iter()
        .filter(|request| request.text().contains(GIVEN));
    assert_eq!(
        Vec::from_iter(with_given.map(|request| request.target().to_owned())),
        ["/login", "/confirm", "/login"]
    );
    let stored = notes.sent("/connections", "password");
    let first_alike = stored
        .iter()
        .map(|one| stored.iter().position(|other| one == other).unwrap());
    assert_eq!(Vec::from_iter(first_alike), [0, 1, 0, 3, 1]);
    assert!(ran.stderr.contains("5 made-up secrets"), "{}", ran.stderr);
    assert!(
        notes
            .mock
            .seen()
            .iter()
            .all(|request| !request.text().contains("{{") && !request.text().contains("%7B%7B"))
    );
}

#[test]
fn an_account_that_the_recording_made_needs_no_line() {
    let recording = Recording::of(|recorder| {
        let mut nina = Visitor::new(recorder, 1);
        nina.post(
            "/register",
            "username=nina&email=nina%40mail.test&password=short",
        );
        nina.post(
            "/register",
            "username=nina&email=nina%40mail.test&password=first-pass-1&again=first-pass-1",
        );
        Visitor::new(recorder, 2).post("/login", "username=nina&password=first-pass-1");
        Visitor::new(recorder, 3).post("/login", "username=nina%40mail.test&password=first-pass-1");
        Visitor::new(recorder, 4).post("/login", "username=admin&password=first-pass-1");
    });
    assert_eq!(recording.needs(), [&[][..], &[0], &[0], &[]]);
    let (notes, ran) = recording.replay("cat sessions", "");
    let (set, logins) = (
        notes.sent("/register", "password"),
        notes.sent("/login", "password"),
    );
    assert_eq!(logins, [&set[1], &set[1], GIVEN]);
    assert_eq!(notes.sent("/register", "again"), [&*set[1]]);
    assert!(set[1] != GIVEN && !ran.stdout.contains(&set[1]));

    // A suite from before needs were found knows the account by its name.
    let old = "head -n 2 sessions | jq -c 'del(.needs, .uses, .setup, .needed_by, .same_secrets)'";
    assert_ne!(
        recording.replay(old, "").0.sent("/login", "password"),
        [GIVEN]
    );

    recording.0.write(
        "secrets",
        format!("password={GIVEN}\npassword:nina=her-own-choice\n"),
    );
    let logins = recording
        .replay("cat sessions", "")
        .0
        .sent("/login", "password");
    assert_eq!(logins, ["her-own-choice", "her-own-choice", GIVEN]);
}

#[test]
fn a_wrong_password_stays_wrong_where_the_input_is_plain_text() {
    let recording = Recording::of(|recorder| {
        Visitor::new(recorder, 1).post("/login", "username=admin&password=not-the-one-9");
    });
    assert_ne!(
        recording
            .replay("cat sessions", "")
            .0
            .sent("/login", "password"),
        [GIVEN]
    );
}

#[test]
fn a_card_is_made_up_unless_it_has_a_line() {
    let recording = Recording::of(|recorder| {
        for (visitor, card) in
            (1..).zip(["4111111111111111", "4012888888881881", "4111111111111111"])
        {
            Visitor::new(recorder, visitor).post("/pay", &format!("card_number={card}&cvc=737"));
        }
    });
    let cards = || {
        recording
            .replay("cat sessions", "")
            .0
            .sent("/pay", "card_number")
    };
    assert_eq!(
        cards(),
        ["4242424242424242", "5105105105105100", "4242424242424242"]
    );
    recording
        .0
        .write("secrets", "card_number=378282246310005\n");
    assert_eq!(cards(), ["378282246310005"; 3]);
}

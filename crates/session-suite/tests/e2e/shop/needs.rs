//! A thousand visitors who come back and use what others made.

use bookstore::{PASSWORD, send_visitors};
use serde_json::Value;

use super::Recording;

#[test]
fn a_reduced_suite_brings_its_data_along_whichever_way_it_is_made() {
    let recording = Recording::of(|url| send_visitors(url, 1000, 2));
    let shell = &recording.shell;
    shell.write("secrets", format!("password={PASSWORD}\n"));
    let suite = shell
        .ok("ctx < sessions | lattice | reduce | tee suite")
        .records("session");
    let requests = |needed: bool| -> usize {
        let sessions = suite
            .iter()
            .filter(|session| (session["why"]["reason"] == "needed") == needed);
        sessions
            .map(|session: &Value| session["requests"].as_array().unwrap().len())
            .sum()
    };
    assert!(requests(true) > 0 && 3 * requests(true) <= requests(false));

    for (name, flags) in [("one", "suite"), ("many", "--jobs 8 suite")] {
        let shop = recording.fresh_shop(name);
        recording.replay_as_recorded(&shop, flags);
        let accounts = shop.select("SELECT name FROM accounts").unwrap();
        assert!(accounts.len() > 10 && shop.writes().unwrap().len() > 100);
    }

    // The same suite without its needed sessions shows that they matter.
    shell.ok(r#"jq -c 'select(.why.reason != "needed")' suite > bare"#);
    let bare = recording.replay(&recording.fresh_shop("bare-shop"), "bare");
    assert!(
        bare.status == 1 && bare.stderr.contains("the suite lacks"),
        "{}",
        bare.stderr
    );

    shell.ok(
        "split -n r/5 sessions shard.
         for shard in shard.*; do ctx -q $shard | reduce -q; done | ctx -q | lattice -q | reduce -q | cmp - suite
         for shard in $(ls -r shard.*); do ctx -q $shard | suite-update -q --store store > stored; done
         cmp stored suite
         ctx -q sessions | suite-update -q --store at-once | cmp - suite
         suite-update -q --store store --context < /dev/null | reduce -q | cmp - suite
         log2sess -q --threads 1 capture | cmp - sessions",
    );
}

#[test]
fn all_sessions_write_what_the_recording_wrote() {
    let recording = Recording::of(|url| send_visitors(url, 250, 1));
    recording
        .shell
        .write("secrets", format!("password={PASSWORD}\n"));
    let shop = recording.fresh_shop("fresh");
    recording.replay_as_recorded(&shop, "sessions");
    assert_eq!(shop.writes().unwrap(), recording.writes);
}

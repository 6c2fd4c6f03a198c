//! A copy of `pipelines/nightly`, over a week of logs that end in the middle of sessions.

use crate::shell::Shell;

const JQ: &str = "jq -nc -f rows.jq";

fn week_of_logs() -> Shell {
    let shell = Shell::new();
    shell.ok("cp $TESTDATA/../pipelines/nightly/* .; mkdir logs week
        cp $TESTDATA/bookstore.log all.log
        for day in 1 2 3 4 5 6 7; do
            sed -n \"$((day * 142 - 141)),$((day * 142))p\" all.log > week/access.log-2025031$day
        done");
    shell
}

#[test]
fn seven_nights_give_the_suite_of_one_run_with_ctx_or_with_jq() {
    for rows in ["ctx", JQ] {
        let make = format!("make LOG_DIR=logs BUDGET=60 ROWS='{rows}'");
        week_of_logs().ok(&format!(
            "for log in week/*; do
                [ -z \"$last\" ] || gzip $last
                cp $log logs; last=logs/${{log#week/}}
                {make}
            done
            {make} 2> said; [ ! -s said ]
            {make} flush
            log2sess all.log | {rows} | reduce -k 2 | cmp - suite.ndjson
            (( $(ls nights | wc -l) == 7 && $(wc -l < suite.ndjson) > 10 ))
            jq -se 'map(.requests | length) | add | . > 40 and . <= 60' ci.ndjson
            grep -q 'GET /cart' report.html"
        ));
    }
}

#[test]
fn a_failed_night_changes_nothing_and_is_made_up_for() {
    let shell = week_of_logs();
    let make = format!("make LOG_DIR=logs ROWS='{JQ}'");
    shell.fails(&make, "no match: logs/access.log-*");
    shell.ok(&format!(
        "mv week/*[1-3] logs; {make}; cp suite.db before.db; cp suite.ndjson before.ndjson"
    ));
    let unchanged = "cmp suite.db before.db; cmp suite.ndjson before.ndjson";

    shell.ok("gzip < week/access.log-20250314 > whole.gz; head -c 500 whole.gz > logs/access.log-20250314.gz");
    shell.fails(&make, "access.log-20250314.gz");
    shell.ok(unchanged);

    shell.ok("rm logs/*.gz; mv week/* logs");
    let dies = format!("make LOG_DIR=logs ROWS='{JQ} | sed 9q'");
    shell.fails(&dies, "suite-update: ");
    shell.fails("make LOG_DIR=logs ROWS=ctx", "settings");
    shell.ok(unchanged);

    shell.ok(&format!(
        "{make} flush; log2sess all.log | {JQ} | reduce -k 2 | cmp - suite.ndjson"
    ));
}

#[test]
fn a_lost_store_is_not_started_again_from_one_night() {
    let shell = week_of_logs();
    let make = "make LOG_DIR='site: logs'";
    shell.ok(&format!(
        "mv week 'site: logs'; {make}; cp suite.ndjson before.ndjson; rm suite.db"
    ));
    shell.fails(make, "the store suite.db is gone");
    shell.ok(&format!(
        "make reset; {make}; cmp suite.ndjson before.ndjson"
    ));
}

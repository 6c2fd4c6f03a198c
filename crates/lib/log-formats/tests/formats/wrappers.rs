use log_formats::MAX_LINE_BYTES;

use crate::read::{BRIEF, LINE, error, one, read};

const STAMP: &str = "2025-03-10T10:00:09.123456789Z";

fn docker(text: &str, stream: &str) -> String {
    format!(
        "{{\"log\":{},\"stream\":\"{stream}\",\"time\":\"{STAMP}\"}}\n",
        serde_json::to_string(text).unwrap()
    )
}

fn kubernetes(text: &str, stream: &str) -> String {
    let tag = if text.ends_with('\n') { 'F' } else { 'P' };
    format!("{STAMP} {stream} {tag} {}\n", text.trim_end_matches('\n'))
}

#[test]
fn every_format_is_found_in_every_wrapper() {
    let lines = [
        LINE,
        &LINE.replace("192.0.2.1 - -", "shop.example:80 192.0.2.1 - ann"),
        r#"192.0.2.1:1 [10/Mar/2025:10:00:00.000] fe be/s 0/0/1/2/3 200 12 - - ---- 1/1/0/0/0 0/0 "GET /a HTTP/1.1""#,
        r#"[2025-03-10T10:00:00.000Z] "GET /a HTTP/2" 200 - 0 12 5 4 "192.0.2.1" "UA" "id" "shop" "-""#,
        r#"2025-03-10T10:00:00.000000Z lb 192.0.2.1:1 - 0 0 0 200 200 0 0 "GET http://shop:80/a HTTP/1.1" "UA" - -"#,
        r#"{"ts": 1741600800, "ip": "192.0.2.1", "request": "GET /a HTTP/1.1", "status": 200}"#,
    ];
    let prefixes = [
        "Mar  9 12:00:01 web1 nginx: ",
        "Mar 10 12:00:01 haproxy[7]: ",
        "Mar 10 12:00:01 web1 local0.info haproxy[7]: ",
        "<190>Mar 10 12:00:01 web1 nginx: ",
        "<190>",
        "<134>1 2025-03-10T10:00:01Z web1 app 7 - - ",
        "99 <134>1 2025-03-10T10:00:01Z web1 app 7 - [a b=\"c\\]\"][d] \u{feff}",
        "2025-03-10T12:00:01+0200 web1 app[7]: ",
        "2025-03-10T10:00:01.5Z ",
        "web-1  | ",
        "\x1b[36mweb_1  |\x1b[0m 2025-03-10T10:00:01Z ",
        "[pod/web-1/nginx] ",
    ];
    for line in lines {
        let quoted = serde_json::to_string(line).unwrap();
        let wrapped = prefixes
            .iter()
            .map(|prefix| format!("{prefix}{line}"))
            .chain([
                docker(&format!("{line}\r\n"), "stdout"),
                kubernetes(&format!("{line}\n"), "stderr"),
                format!(
                    r#"{{"kubernetes": {{"host": "n1"}}, "stream": "stdout", "log": {quoted}}}"#
                ),
                format!(r#"{{"_PID":"7","MESSAGE":{quoted}}}"#),
            ]);
        for wrapped in wrapped {
            assert_eq!(one(&wrapped).brief(), BRIEF, "{wrapped}");
        }
    }
}

#[test]
fn split_lines_are_joined_across_streams_and_chunks() {
    let target = format!("/{}", "a b".repeat(200_000));
    let long = LINE.replace("/a", &target) + "\n";
    let spaced = |text: &str, stream: &str| {
        docker(text, stream)
            .replace("\":\"", "\": \"")
            .replace("\",\"", "\", \"")
    };
    for wrap in [docker, spaced, kubernetes] {
        let mut log = String::new();
        for piece in long.as_bytes().chunks(16 << 10) {
            log += &wrap(str::from_utf8(piece).unwrap(), "stdout");
            log += &wrap("warning\n", "stderr");
        }
        let last_line = log.lines().count() as u64 + 2;
        log += &[&LINE[..50], &format!("{}\n", &LINE[50..])]
            .map(|piece| wrap(piece, "stdout"))
            .concat();
        let read = read(log);
        assert!(read.targets() == [target.as_str(), "/a"]);
        assert_eq!((read.requests[1].line, read.tally.rejected), (last_line, 0));
        assert_eq!(
            one(wrap(LINE, "stdout")).brief(),
            BRIEF,
            "the last line was never finished"
        );
    }
}

#[test]
fn lines_that_a_shipper_trimmed_stay_apart() {
    assert_eq!(read(docker(LINE, "stdout").repeat(3)).briefs(), [BRIEF; 3]);
}

#[test]
fn a_joined_line_has_the_same_limit() {
    let piece = kubernetes(&"a".repeat(MAX_LINE_BYTES / 4), "stdout");
    assert_eq!(
        error(piece.repeat(5)),
        "log: line 4: longer than the limit of 16 MiB"
    );
}

#[test]
fn a_programs_other_output_is_skipped_unless_that_is_all() {
    let chatter = docker("starting\n", "stdout").repeat(5);
    let log = read(
        chatter.clone()
            + &docker(&format!("{LINE}\n"), "stdout")
            + &docker("? GET /a HTTP/1.1\n", "stdout"),
    );
    assert_eq!((log.tally.other_output, log.tally.rejected), (5, 1));
    log.tally.check("log").unwrap();
    assert!(error(chatter).contains("no known format"));
    read(docker("starting\n", "stderr"))
        .tally
        .check("log")
        .unwrap();
}

#[test]
fn rsyslogs_repeats_are_spelled_out() {
    let line = format!("Mar 10 12:00:01 web1 nginx: message repeated 3 times: [ {LINE}]");
    assert_eq!(read(&line).briefs(), [BRIEF; 3]);
    assert_eq!(read(line.replace(" 3 ", " 999999999 ")).requests.len(), 100);
    assert_eq!(
        read(line.replace("UA/1", &"a".repeat(9000))).requests.len(),
        1
    );
}

use std::io::{self, Read, Write};

use suite_records::{
    Close, Kind, LineChunks, Open, Reader, Row, Session, Writer, map_in_order, rank,
};

const ROW: &str = r#"{"type":"row","session":"a","attrs":["GET /"]}"#;
const OPEN: &str = r#"{"type":"open","tool":"t","format":1}"#;
const CLOSE: &str = r#"{"type":"close","tool":"t"}"#;

fn rows(input: &[u8]) -> Result<Vec<String>, String> {
    let mut found = Vec::new();
    Reader::new(input, "in")
        .for_each(|line| {
            if line.kind == Kind::Row {
                found.push(line.parse::<Row>()?.session.to_string());
            }
            line.check()
        })
        .map_err(|error| format!("{error:#}"))?;
    Ok(found)
}

#[test]
fn spacing_key_order_and_line_ends_do_not_matter() {
    let text = format!(
        "\u{feff}{ROW}\r\n\r\n  {{ \"attrs\": [], \"x\": 1, \"session\": \"b\", \"type\": \"row\" }}\n{{\"type\":\"new\"}}\n{ROW}"
    );
    assert_eq!(rows(text.as_bytes()).unwrap(), ["a", "b", "a"]);
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(rows(&utf16).unwrap(), ["a", "b", "a"]);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let many = format!("{ROW}\n").repeat(20_000);
    for (tail, cause) in [
        (&b"{\"type\":\"row\",\"sess"[..], "broken record: EOF"),
        (
            b"{\"session\":\"a\"}",
            "broken record: missing field `type`",
        ),
        (b"192.0.2.1 - -", "not a record"),
        (b"\xff\n", "not a record: the bytes are not UTF-8"),
        (
            br#"{"type":"error","tool":"ctx","message":"no"}"#,
            "ctx failed: no",
        ),
        (OPEN.as_bytes(), "the stream is cut"),
        (CLOSE.as_bytes(), "the stream of t lacks its start"),
        (
            br#"{"type":"open","tool":"t","format":99}"#,
            "t wrote format 99",
        ),
    ] {
        let error = rows(&[many.as_bytes(), tail].concat()).unwrap_err();
        assert!(
            error.starts_with(&format!("in: line 20001: {cause}")),
            "{error}"
        );
    }
}

#[test]
fn closed_streams_can_be_joined_but_do_not_mend_a_cut_one() {
    let whole = format!("{OPEN}\n{ROW}\n{CLOSE}\n");
    assert_eq!(rows(whole.repeat(2).as_bytes()).unwrap().len(), 2);
    let error = rows(format!("{OPEN}\n{whole}").as_bytes()).unwrap_err();
    assert!(error.contains("opened it at line 1 "), "{error}");
}

#[test]
fn owned_records_are_read_to_the_last_line() {
    let text = format!("{ROW}\n{{\"type\":\"session\",\"id\":\"s\",\"requests\":[]}}");
    let sessions = Reader::new(text.as_bytes(), "in").read_all::<Session>(Kind::Session);
    let ids = sessions.unwrap().into_iter().map(|session| session.id);
    assert_eq!(Vec::from_iter(ids), ["s"]);
}

#[test]
fn an_endless_line_is_refused_after_the_lines_before_it() {
    let mut chunks = LineChunks::new(b"a\nb\n".chain(io::repeat(b'x')), 1 << 20);
    assert_eq!(chunks.next().unwrap().unwrap(), b"a\nb\n");
    let error = chunks.next().unwrap().unwrap_err();
    assert_eq!(error.to_string(), "longer than the limit of 1 MiB");
    assert!(chunks.next().is_none());
}

#[test]
fn a_writer_that_dies_leaves_a_broken_record() {
    let mut written = Vec::new();
    let mut writer = Writer::new(&mut written, "out");
    (0..10_000).for_each(|_| writer.line(ROW).unwrap());
    writer
        .write_all(format!("{ROW}\n").repeat(10_000).as_bytes())
        .unwrap();
    drop(writer);
    assert!(
        rows(&written)
            .unwrap_err()
            .contains("line 20000: broken record")
    );
}

#[test]
fn frames_are_written_with_their_type_first() {
    let mut writer = Writer::new(Vec::new(), "out");
    writer.record(&Open::new("t")).unwrap();
    writer.record(&Close::new("t")).unwrap();
    assert_eq!(
        writer.into_inner().unwrap(),
        format!("{OPEN}\n{CLOSE}\n").as_bytes()
    );
}

#[test]
fn parallel_mapping_keeps_the_order_and_stops_at_the_first_error() {
    let mut seen = Vec::new();
    let result = map_in_order(
        (0..).map(Ok),
        |n: u32| {
            anyhow::ensure!(n < 500, "at {n}");
            Ok(n)
        },
        |n| {
            seen.push(n);
            Ok(())
        },
    );
    assert_eq!(result.unwrap_err().to_string(), "at 500");
    assert_eq!(seen, Vec::from_iter(0..500));
}

#[test]
fn ranks_are_those_of_xxh3() {
    assert_eq!(rank(0, ""), 0x2d06_8005_38d3_94c2);
    assert_ne!(rank(0, "a"), rank(1, "a"));
}

#[test]
fn a_row_is_appended_as_it_is_serialised() {
    for attrs in [&[][..], &[""], &["GET /é", "a\"b\\c\n\u{1}\u{7f}"]] {
        let row = Row {
            session: "s,\t".into(),
            attrs: attrs.iter().map(|&name| name.into()).collect(),
        };
        let (mut quick, mut serialised) = (Vec::new(), Vec::new());
        row.append_to(&mut quick);
        suite_records::append_record(&mut serialised, &row).unwrap();
        assert_eq!(quick, serialised);
    }
}

//! Compression, encodings, limits, and what rotation and crashes leave behind.

use std::io::{self, Read, Write};

use log_formats::{MAX_LINE_BYTES, Options, Source};

use crate::read::{BRIEF, LINE, START, error, one, read, read_source};

pub fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(text: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

type Compress = fn(&[u8]) -> Vec<u8>;

const COMPRESSIONS: [(&str, Compress); 4] = [
    ("gzip", gzip),
    ("bzip2", bzip2),
    ("zstd", |text| zstd::encode_all(text, 1).unwrap()),
    ("xz", |text| liblzma::encode_all(text, 0).unwrap()),
];

#[test]
fn every_member_of_every_compression_is_read() {
    for (name, compress) in COMPRESSIONS {
        let member = compress(format!("{LINE}\n").as_bytes());
        let members = [member.clone(), compress(b""), member].concat();
        assert_eq!(read(&members).briefs(), [BRIEF; 2], "{name}");
        assert_eq!(
            read(gzip(&members)).briefs(),
            [BRIEF; 2],
            "{name}, compressed again"
        );
    }
}

#[test]
fn a_cut_compressed_file_is_an_error_wherever_it_is_cut() {
    for (name, compress) in COMPRESSIONS {
        let member = compress(format!("{LINE}\n").as_bytes());
        for length in 6..member.len() {
            let message = error([&member, &member[..length]].concat());
            let cause = format!(": the {name} data is cut short");
            assert!(
                [format!("log: line 2{cause}"), format!("log: line 3{cause}")].contains(&message),
                "{message}"
            );
        }
    }
}

#[test]
fn gzip_data_after_plain_text_is_an_error() {
    let joined = [format!("{LINE}\n").into_bytes(), gzip(LINE.as_bytes())].concat();
    assert!(error(joined).starts_with("log: line 2: gzip data follows plain text"));
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let text = format!("\u{feff}{LINE}\r\n\r\n{LINE}");
    let utf_16 =
        |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let (little, big) = (utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes));
    for input in [text.clone().into_bytes(), gzip(&little), little, big] {
        let log = read(input);
        assert_eq!(
            (log.briefs(), log.requests[1].line),
            (vec![BRIEF.to_owned(); 2], 3)
        );
    }
    assert_eq!(
        read(format!("{LINE}\r{LINE}\n\u{feff}{LINE}")).briefs(),
        [BRIEF; 3]
    );
}

#[test]
fn a_hole_longer_than_any_line_is_passed_over() {
    let hole = io::repeat(0).take(2 * MAX_LINE_BYTES as u64);
    let source = Source::new("log", hole.chain(LINE.as_bytes()), &Options::default()).unwrap();
    assert_eq!(read_source(source).unwrap().only().brief(), BRIEF);
    let crashed = read(format!("{}\0\0\0{LINE}", &LINE[..30]));
    assert_eq!(
        (crashed.briefs(), crashed.tally.rejected),
        (vec![BRIEF.to_owned()], 1)
    );
}

#[test]
fn a_lost_line_end_loses_no_request_unnoticed() {
    assert_eq!(read(LINE.repeat(3)).briefs(), [BRIEF; 3]);
    for unclear in [
        format!("{START} \"GET /b HTTP/1.1\" 200 1{LINE}"),
        format!("{START} \"GET /b{LINE}"),
    ] {
        let tally = read(unclear).tally;
        assert_eq!((tally.requests, tally.rejected), (0, 1));
    }
}

#[test]
fn banners_and_error_logs_are_no_unknown_format() {
    for notice in [
        "Mar 10 00:00:00 web1 newsyslog[12]: logfile turned over due to size>100K",
        "==> access.log <==",
        "# rotated",
        r#"2025/03/10 10:00:00 [error] 7#7: *1 open() failed, request: "GET /a HTTP/1.1""#,
        "[Mon Mar 10 10:00:00.123456 2025] [core:notice] [pid 7] AH00094: Command line",
        "[2025-03-10 10:00:00.123][1][info][main] starting",
        "",
    ] {
        read(notice).tally.check("log").unwrap();
        assert_eq!(one(format!("{notice}\n{LINE}")).brief(), BRIEF);
    }
}

#[test]
fn unreadable_lines_are_counted_and_most_of_them_are_an_error() {
    let log = read(format!("{LINE}\nwhat\n").repeat(7000));
    assert_eq!(
        (log.tally.rejected, &log.tally.first_rejected[..]),
        (7000, &[2, 4, 6, 8, 10][..])
    );
    assert_eq!(log.requests[6999].line, 13_999);
    log.tally.check("log").unwrap();
    let message = error(format!("{LINE}\nname,age\nann,7"));
    assert!(message.starts_with(
        "log: line 2: most of the input is in no known format, like this line:\n  name,age\n"
    ));
}

#[test]
fn an_endless_line_is_refused() {
    let endless = io::Cursor::new(format!("{LINE}\n")).chain(io::repeat(b'a'));
    let refused =
        read_source(Source::new("log", endless, &Options::default()).unwrap()).unwrap_err();
    assert_eq!(
        refused.to_string(),
        "log: line 2: longer than the limit of 16 MiB"
    );
}

#[test]
fn a_fourth_layer_of_compression_is_refused() {
    let thrice = gzip(&gzip(&gzip(LINE.as_bytes())));
    assert_eq!(one(&thrice).brief(), BRIEF);
    assert_eq!(
        error(gzip(&thrice)),
        "log: compressed more than 3 times over"
    );
}

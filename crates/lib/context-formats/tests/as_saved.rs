//! Files as people save and type them, and files that must be refused.

use context_formats::Format::{self, Con, Csv, Cxt, Fimi};
use context_formats::Table;
use suite_records::UpstreamFailure;

/// `object: attribute+attribute`, for each object, and then the declared attributes.
fn read(format: Format, file: impl AsRef<[u8]>) -> anyhow::Result<String> {
    let mut objects = Vec::new();
    let declared = context_formats::read(format, file.as_ref(), "file", |name, attributes| {
        objects.push(format!("{name}: {}", attributes.join("+")));
        Ok(())
    })?;
    Ok(format!("{} [{}]", objects.join(", "), declared.join("+")))
}

#[track_caller]
fn all_read_as(format: Format, files: &[&str], expected: &str) {
    for file in files {
        let utf16 = format!("\u{feff}{file}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let saved: [Vec<u8>; 5] = [
            file.to_string().into(),
            file.replace('\n', "\r\n").into(),
            file.replace('\n', "\r").into(),
            format!("\u{feff}{file}\n\n").into(),
            utf16,
        ];
        for bytes in saved {
            let found = read(format, bytes).map_err(|error| error.to_string());
            assert_eq!(found.as_deref(), Ok(expected), "{file}");
        }
    }
}

#[track_caller]
fn refused(format: Format, file: impl AsRef<[u8]>, expected: &str) {
    let message = read(format, file).unwrap_err().to_string();
    assert!(
        message.starts_with(&format!("file: {expected}")),
        "{message}"
    );
}

const DRINKS: &str = "café au lait: hot+has milk, water: , tea: hot [hot+has milk+fizzy]";

#[test]
fn burmeister_files() {
    let names = "café au lait\nwater\ntea\nhot\nhas milk\nfizzy";
    let files = [
        format!("B\n\n3\n3\n\n{names}\nXX.\n...\nX..\n"),
        format!("B\nDrinks\n3\n3\n\n{names}\nxx.\n...\nx.."),
        format!("B\n2024\n3\n3\n\n{names}\nXX.\n...\nX..\n"),
        format!("B\n3\n3\n{names}\nXX.\n...\nX..\n"),
        format!("\nb \n\n 3\n3 \n\n{names}\n\nX X .\n\n0 0 0\n1 0 0\n"),
    ];
    all_read_as(Cxt, &files.each_ref().map(String::as_str), DRINKS);
}

#[test]
fn numbers_as_names_are_not_taken_for_counts() {
    let files = [
        "B\n1\n1\n\n7\n8\nX\n",
        "B\n1\n1\n7\n8\nX\n",
        "B\n1\n1\n1\n7\n8\nX\n",
    ];
    all_read_as(Cxt, &files, "7: 8 [8]");
}

#[test]
fn cross_tables() {
    let files = [
        ",hot,has milk,fizzy\ncafé au lait,X,X,\nwater,,,\ntea,X,,\n",
        "drink;hot;has milk;fizzy\ncafé au lait;1;1,00;0.0\nwater;0;0;0\ntea;1;0;0",
        "\thot\thas milk\tfizzy\ncafé au lait\tTRUE\ttrue\tFALSE\nwater\tno\t-\t.\ntea\tYes\t\t\n",
        "Drinks, by kind\n\n,hot,has milk,fizzy\n,,,\ncafé au lait, x , x ,\n\nwater,,,\ntea,x,,\n",
        "sep=;\nDrinks;;;;\n;hot;has milk;fizzy;\ncafé au lait;x;x;;\nwater;;;;\ntea;x;;;\n",
        ",,hot,has milk,fizzy\n,café au lait,X,X,\n,water,,,\n,tea,X,,\n",
        "\"hot\",\"has milk\",\"fizzy\"\n\"café au lait\",1,1,0\n\"water\",0,0,0\n\"tea\",1,0,0\n",
        ",hot,has milk,fizzy\ncafé au lait,X,X\nwater,\ntea,X\n",
    ];
    all_read_as(Csv, &files, DRINKS);
}

#[test]
fn a_table_without_names_keeps_its_first_column() {
    all_read_as(Csv, &["a,b\n1,0\n1,1\n0,1\n"], "2: a, 3: a+b, 4: b [a+b]");
    all_read_as(Csv, &[",a\n0,1\n1,0\n"], "0: a, 1:  [a]");
}

#[test]
fn names_that_may_be_marks_are_not_guessed_at() {
    for file in ["a,b\n1,0\n0,1\n", "a,b\nX,\n,X\n", "a,b,c\n1,0,1\n"] {
        refused(
            Csv,
            file,
            "line 2: the first column may hold names or marks",
        );
    }
    for file in ["s,1\nt,0\n", "s,1,0\nt,0,1\n", "s,X,\nt,,x\n"] {
        refused(Csv, file, "line 1: the first row must name the attributes");
    }
    all_read_as(Csv, &["id,x,y\nt,1,0\nn,0,1\n"], "t: x, n: y [x+y]");
    all_read_as(Csv, &["id,1,2\n1,1,0\n2,0,1\n"], "1: 1, 2: 2 [1+2]");
}

#[test]
fn lindig_files() {
    let files = [
        "tea: hot R&D;\nwater: ;\n",
        "% drinks\ntea : hot % so far\n  R&D ;water:;",
        "# drinks\ntea\n:hot;\n-- none\nwater:;\ntea: R&26D;\n",
    ];
    all_read_as(Con, &files, "tea: hot+R&D, water:  []");
}

#[test]
fn fimi_objects_are_named_by_their_line() {
    let files = [
        "1 2\n\n#3\n",
        "1\t\u{a0}2 \n# a comment\n  #3",
        "1,2\n,\n#3;\n",
    ];
    all_read_as(Fimi, &files, "1: 1+2, 3: #3 []");
    let long = "1\n".repeat(200_000);
    assert!(
        read(Fimi, long)
            .unwrap()
            .ends_with("199999: 1, 200000: 1 []")
    );
}

#[test]
fn contexts_without_objects_or_attributes() {
    for format in [Fimi, Csv, Con] {
        all_read_as(format, &[""], " []");
    }
    all_read_as(Cxt, &["B\n\n0\n0\n\n"], " []");
    all_read_as(Cxt, &["B\n\n0\n2\n\na\nb\n"], " [a+b]");
    all_read_as(Csv, &[",a,b\n", "name,a,b\n"], " [a+b]");
    all_read_as(Cxt, &["B\n\n1\n0\n\ntea\n\n"], "tea:  []");
}

#[test]
fn repeated_names_stay_apart() {
    all_read_as(
        Csv,
        &[",a,a\nt,X,\nt,,X\nt(2),,\n"],
        "t: a, t(2): a(2), t(2)(2):  [a+a(2)]",
    );
}

#[test]
fn errors_name_the_line_and_the_cause() {
    refused(Cxt, "", "line 1: the file is empty");
    refused(Cxt, "1 2\n", "line 1: a Burmeister file starts with `B`");
    refused(Cxt, "B\n\n2\n1\n\ns\nt\na\nX\n", "line 9: the file is cut");
    refused(
        Cxt,
        "B\n\n4000000000\n4000000000\n\ns\n",
        "line 6: the file is cut",
    );
    refused(
        Cxt,
        "B\n\n1\n1\n\ns\na\nX\nX\n",
        "line 9: a count is too low",
    );
    refused(
        Cxt,
        "B\n\n1\n1\n\ns\na\nXX\n",
        "line 8: the row has 2 marks for 1",
    );
    refused(
        Cxt,
        "B\n\n1\n1\n\ns\na\n?\n",
        "line 8: expected a row of `X` and `.`",
    );
    refused(Csv, ",a,b\n\n\ns,X,3\n", "line 4: column 3 (`b`) holds `3`");
    refused(
        Csv,
        ",a,b\ns,X,,X\n",
        "line 2: column 4 holds `X` but has no heading",
    );
    refused(Csv, ",a,b\ns,X,X\nt,X", "line 3: the row is cut");
    refused(Csv, ",a,b\ns,1,0\nt,0\n", "line 3: the row is cut");
    refused(
        Csv,
        "s,1,0,1\nt,0,0,1\n",
        "line 1: the first row must name the attributes",
    );
    refused(Csv, ",a,b\ns,1,0\n,1,0\n", "line 3: the row has no name");
    refused(Csv, "1 2 3\n4 5\n", "line 1: not a cross table");
    refused(Csv, b",a\ncaf\xe9,X\n", "line 2: the bytes are not UTF-8");
    refused(
        Con,
        "s: a\nt: b;\n",
        "line 2: the attributes of `s` do not end in `;`",
    );
    refused(Con, "s: a;\nt: b\n", "line 2: the file may be cut");
    refused(
        Con,
        "s: a;\nb c;\n",
        "line 2: expected `object: attribute attribute;`",
    );
    refused(
        Fimi,
        "B\n\n1\n1\n\ns\na\nX\n",
        "line 1: this is a Burmeister file",
    );
    refused(
        Fimi,
        r#"{"type":"row"}"#,
        "line 1: this is a stream of records",
    );
}

#[test]
fn an_earlier_stages_failure_is_passed_on() {
    let file = "a\n\n{\"type\":\"error\",\"tool\":\"ctx\",\"message\":\"disk full\"}\n";
    for format in [Fimi, Cxt, Csv, Con] {
        let error = read(format, file).unwrap_err();
        assert!(error.is::<UpstreamFailure>());
        assert_eq!(error.to_string(), "file: line 3: ctx failed: disk full");
    }
}

#[test]
fn what_each_format_writes() {
    let mut table = Table::default();
    table.push("=1+1", ["GET /a,b", "@x\ny"]);
    table.push(" =1+1", ["@x\ny"]);
    let written = |format| {
        let mut file = Vec::new();
        table.write(format, &mut file).unwrap();
        String::from_utf8(file).unwrap()
    };
    assert_eq!(written(Fimi), "1 2\n2\n");
    assert_eq!(
        written(Cxt),
        "B\n\n2\n2\n\n=1+1\n=1+1(2)\nGET /a,b\n@x%0Ay\nXX\n.X\n"
    );
    assert_eq!(
        written(Csv),
        ",\"GET /a,b\",'@x%0Ay\n'=1+1,X,X\n'=1+1(2),,X\n"
    );
    assert_eq!(
        written(Con),
        "&3D1&2B1: GET&20&2Fa&2Cb &40x&250Ay;\n&3D1&2B1(2): &40x&250Ay;\n"
    );
}

#[test]
fn a_declared_attribute_keeps_its_column() {
    let mut table = Table::default();
    table.push("tea", ["hot"]);
    table.declare("fizzy");
    for format in [Cxt, Csv] {
        let mut file = Vec::new();
        table.write(format, &mut file).unwrap();
        assert_eq!(read(format, file).unwrap(), "tea: hot [hot+fizzy]");
    }
}

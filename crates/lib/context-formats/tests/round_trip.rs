//! What is written reads back the same, and no input makes a reader panic.

use std::collections::BTreeSet;

use context_formats::{Format, Table};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Rows = Vec<(String, BTreeSet<String>)>;

fn written(rows: &Rows, format: Format) -> (Table, Vec<u8>) {
    let mut table = Table::default();
    for (name, attributes) in rows {
        table.push(name, attributes);
    }
    let mut file = Vec::new();
    table.write(format, &mut file).unwrap();
    (table, file)
}

fn read(file: &[u8], format: Format) -> anyhow::Result<Rows> {
    let mut rows = Rows::new();
    context_formats::read(format, file, "file", |name, attributes| {
        rows.push((
            name.to_owned(),
            attributes.iter().map(|&name| name.to_owned()).collect(),
        ));
        Ok(())
    })?;
    Ok(rows)
}

/// Names full of every format's own signs, and names that look like marks or counts.
fn name() -> impl Strategy<Value = String> {
    prop_oneof![
        r#"[a-bé=+@'",;:|%#&2F.X-]([a-bé ='",;:|%#&2F-]{0,4}[a-b;,"])?"#,
        "[xX01.B]|true|[0-9]",
    ]
}

fn rows() -> impl Strategy<Value = Rows> {
    btree_map(name(), btree_set(name(), 0..4), 0..5).prop_map(Vec::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn named_formats_keep_every_name(rows in rows()) {
        for format in [Format::Cxt, Format::Csv, Format::Con] {
            let (_, file) = written(&rows, format);
            let shown = String::from_utf8_lossy(&file);
            let found = read(&file, format).map_err(|error| error.to_string());
            prop_assert_eq!(found, Ok(rows.clone()), "{}", shown);
        }
    }

    #[test]
    fn fimi_keeps_rows_under_numbers(rows in rows()) {
        let (table, file) = written(&rows, Format::Fimi);
        let names = table.attributes();
        let found = read(&file, Format::Fimi).unwrap();
        prop_assert_eq!(found.len(), rows.iter().filter(|(_, row)| !row.is_empty()).count());
        for (line, numbers) in found {
            let named = numbers.iter().map(|number| names[number.parse::<usize>().unwrap() - 1].to_owned());
            prop_assert_eq!(&named.collect::<BTreeSet<_>>(), &rows[line.parse::<usize>().unwrap() - 1].1);
        }
    }

    #[test]
    fn a_cut_burmeister_file_is_never_read(rows in rows(), cut in any::<prop::sample::Index>()) {
        prop_assume!(rows.iter().any(|(_, attributes)| !attributes.is_empty()));
        let (_, file) = written(&rows, Format::Cxt);
        prop_assert!(read(&file[..cut.index(file.len() - 1)], Format::Cxt).is_err());
    }

    #[test]
    fn any_text_is_read_or_refused_with_its_line(lines in vec(r#"[BXx.,;:"%&é012 \t\r]{0,6}"#, 0..9)) {
        for format in [Format::Fimi, Format::Cxt, Format::Csv, Format::Con] {
            if let Err(error) = read(lines.join("\n").as_bytes(), format) {
                prop_assert!(error.to_string().starts_with("file: line "), "{}", error);
            }
        }
    }
}

//! `lattice --add-to`.

use std::fs;

use crate::lattice::{LARGE, counts, levels};
use crate::shell::Shell;

fn with_bookstore() -> Shell {
    let shell = Shell::new();
    shell.ok("lattice --full $TESTDATA/contexts/bookstore.con > saved");
    shell
}

#[test]
fn the_papers_figure_4() {
    let shell = with_bookstore();
    shell.write("us7.con", "us7: GDef GLog GMyInfo GReg GShop PLog;\n");
    shell.write("us8.con", "us8: GDef GReg GShop;\n");

    let ran = shell.ok("lattice --add-to saved us7.con");
    assert!(ran.stderr.contains("saved updated"));
    assert_eq!(levels(&ran), [4, 2, 2, 2, 4, 1, 1]);
    assert_eq!([&counts(&ran)["concepts"], &counts(&ran)["edges"]], [8, 10]);

    let ran = shell.ok("lattice --add-to saved us8.con");
    assert_eq!(levels(&ran), [4, 2, 2, 2, 4, 1, 1, 4]);
    assert_eq!(
        [&counts(&ran)["concepts"], &counts(&ran)["edges"]],
        [10, 13]
    );

    assert_eq!(fs::read_to_string(shell.path("saved")).unwrap(), ran.stdout);
    shell.ok("cat $TESTDATA/contexts/bookstore.con us?.con | lattice --from con | cmp - saved");
}

#[test]
fn a_file_fed_line_by_line_gives_the_bytes_of_one_run() {
    let shell = Shell::new();
    shell.write("all.dat", "1 2\n1 2 3\n2 1\n4\n5 3 1\n1 2 3 4 5\n6 2\n3\n");
    shell.ok("while read -r row; do lattice --from fimi --add-to saved <<< $row; done < all.dat");
    shell.ok("lattice --full all.dat | cmp - saved");
    shell.ok("lattice --add-to saved > out; lattice --full all.dat | cmp - saved");
}

#[test]
fn an_empty_column_may_be_filled_later() {
    let shell = Shell::new();
    shell.write("1.csv", ",late,never,a\np,0,0,1\n");
    shell.write("2.csv", ",b,late\nq,1,1\n");
    let ran = shell
        .ok("for n in 1 2; do lattice --add-to saved $n.csv > out; done; lattice --add-to saved");
    assert_eq!(counts(&ran)["attributes"], 4);
    shell.ok("lattice saved | cmp - saved");
}

#[test]
fn runs_at_the_same_time_lose_nothing() {
    let shell = with_bookstore();
    shell.ok(
        "for n in {1..8}; do lattice --from con --add-to saved <<< \"n$n: GDef p$n;\" & done; wait",
    );
    assert_eq!(counts(&shell.ok("cat saved"))["objects"], 14);
}

#[test]
fn a_run_that_fails_leaves_the_file_as_it_was() {
    let shell = with_bookstore();
    shell.ok(LARGE);
    shell.ok("cp saved before");
    let open = r#"{"type":"open","tool":"sessions-to-context","format":1}"#;
    shell.fails(
        &format!("echo '{open}' | lattice --add-to saved"),
        "the stream is cut",
    );
    shell.fails(
        "lattice --add-to saved --max-concepts 500 large.dat",
        "more than 500",
    );
    let small_disk = "trap '' XFSZ; ulimit -f 1; lattice --add-to saved --from fimi <<< 1";
    shell.fails(small_disk, "cannot write to saved");
    let left = shell.ok("cmp saved before; ls -A");
    assert_eq!(left.stdout, "before\nlarge.dat\nsaved\n");
}

#[test]
fn what_is_not_a_whole_lattice_is_refused_and_kept() {
    let shell = with_bookstore();
    let refused = |making: &str, cause: &str| {
        shell.ok(&format!("{making} > other; cp other before"));
        shell.fails("lattice --add-to other --from fimi <<< 1", cause);
        shell.ok("cmp other before");
    };
    refused("lattice --max-concepts 1 saved", "short form");
    refused("head -9 saved", "the stream is cut");
    refused(
        "grep -v '\"session\":\"us3\"' saved",
        "objects are not those",
    );
    refused("grep -v '\"id\":3' saved", "not in the order");
    refused("sed '3s/GMyInfo/GReg/' saved", "different attributes");
    refused("sed '4s/,\"GShop\"//' saved", "not the lattice of the rows");
    refused("cat saved saved", "a second lattice");
    refused("grep '\"row\"' saved", "holds no lattice");
    refused("echo my notes", "not a record");
    shell.fails("lattice --add-to .", "not a plain file");
}

#[test]
fn rows_from_other_attribute_settings_are_refused() {
    let shell = Shell::new();
    for (name, literal) in [("folded", false), ("literal", true)] {
        let tool = r#""tool":"sessions-to-context""#;
        let open =
            format!(r#"{{"type":"open",{tool},"format":1,"settings":{{"literal":{literal}}}}}"#);
        shell.write(name, format!("{open}\n{{\"type\":\"close\",{tool}}}\n"));
    }
    shell.ok("lattice --add-to saved folded; lattice --add-to saved folded");
    shell.fails("lattice --add-to saved literal", r#"{"literal":true}"#);
}

#[test]
fn links_and_permissions_are_kept() {
    let shell = with_bookstore();
    shell.ok("chmod 640 saved; ln -s saved link; lattice --add-to link --from fimi <<< 1");
    assert!(
        shell
            .ok("test -L link; ls -l saved")
            .stdout
            .starts_with("-rw-r-----")
    );
    assert_eq!(counts(&shell.ok("cat saved"))["objects"], 7);
}

#[test]
fn a_lattice_saved_in_format_1_opens() {
    let shell = Shell::new();
    shell.ok("cp $TESTDATA/contexts/bookstore-v1.ndjson saved");
    let ran =
        shell.ok("lattice --add-to saved --from con <<< 'us7: GDef GLog GMyInfo GReg GShop PLog;'");
    assert_eq!(levels(&ran), [4, 2, 2, 2, 4, 1, 1]);
}

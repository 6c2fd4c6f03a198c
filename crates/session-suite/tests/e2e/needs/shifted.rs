//! A dropped session shifts the ids, so that a recorded one names another thing.

use super::{Notes, Recording, Visitor};

/// Three visitors write a note each, and a fourth does something to the second.
fn three_notes(then: &str, last_visit: impl FnOnce(&mut Visitor)) -> Recording {
    Recording::of(|recorder| {
        Visitor::new(recorder, 9).get("/rows");
        for (number, title) in (1..).zip(["First", "Second", "Third"]) {
            Visitor::new(recorder, number).post("/notes", &format!("title={title}&then={then}"));
        }
        last_visit(&mut Visitor::new(recorder, 4));
    })
}

/// Without the session at this place, on notes whose ids start as recorded.
fn replay_without(recording: &Recording, place: usize, notes: &Notes) -> String {
    let (id, target) = (recording.id(place), &notes.mock.url);
    format!("jq -c 'select(.id != \"{id}\")' sessions | suite-replay --target {target}")
}

#[test]
fn a_button_in_a_row_goes_by_the_row_s_title() {
    let recording = three_notes("nothing", |visitor| {
        visitor.get("/rows");
        visitor.post("/notes/102/delete", "sure=yes");
    });
    let notes = Notes::from_id(101);
    recording.0.ok(&replay_without(&recording, 1, &notes));
    assert_eq!(notes.written(), ["Third"]);
}

#[test]
fn a_bare_id_is_of_the_kind_of_the_page_or_list_before() {
    for (page, body) in [("/notes/102", "id=102"), ("/api/notes", r#"{"ids":[102]}"#)] {
        let recording = three_notes("", |visitor| {
            visitor.get(page);
            visitor.post("/star", body);
        });
        let notes = Notes::from_id(101);
        recording.0.ok(&replay_without(&recording, 1, &notes));
        assert_eq!(notes.written(), ["Second, star", "Third"], "{body}");
    }
}

#[test]
fn an_id_whose_maker_is_missing_is_a_departure() {
    let recording = three_notes("", |visitor| {
        drop(visitor.post("/notes/102/edit", "text=more"))
    });
    let notes = Notes::from_id(101);
    let ran = recording.0.run(&replay_without(&recording, 2, &notes));
    assert!(
        ran.stdout.contains("no live value for path:2"),
        "{}",
        ran.stdout
    );
    assert!(
        !ran.stderr.contains("all ran as recorded"),
        "{}",
        ran.stderr
    );
}

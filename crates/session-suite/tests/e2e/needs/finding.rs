//! Which sessions `log2sess` links, and that a replay follows the links.

use super::{Recording, Visitor};
use crate::mock::{Mock, response};

const NONE: [usize; 0] = [];

#[test]
fn an_id_is_followed_from_a_redirect_from_json_and_from_a_list() {
    let recording = Recording::of(|recorder| {
        Visitor::new(recorder, 1).post("/notes", "title=By+redirect");
        Visitor::new(recorder, 2).post("/api/notes", r#"{"title":"By JSON"}"#);
        Visitor::new(recorder, 3).post("/notes", "title=In+a+list&then=list");
        for (visitor, id) in [(4, 101), (5, 102), (6, 103)] {
            Visitor::new(recorder, visitor).post(&format!("/notes/{id}/edit"), "text=more");
        }
    });
    assert_eq!(recording.needs()[3..], [[0], [1], [2]]);
    for (place, title) in [(3, "By redirect"), (4, "By JSON"), (5, "In a list")] {
        let (notes, _) = recording.replay(
            "cat sessions",
            &format!("--session {}", recording.id(place)),
        );
        assert_eq!(notes.written(), [format!("{title}, edit")]);
    }
}

#[test]
fn a_write_that_showed_nothing_is_known_by_its_title_in_a_later_list() {
    let recording = Recording::of(|recorder| {
        Visitor::new(recorder, 1).post("/notes", "title=Tea&then=nothing");
        Visitor::new(recorder, 2).post("/notes", "title=Trains&then=nothing");
        let mut reader = Visitor::new(recorder, 3);
        reader.get("/notes");
        reader.post("/notes/101/edit", "text=more");
    });
    assert_eq!(recording.needs()[2], [0]);
    let (notes, _) = recording.replay("cat sessions", &format!("--session {}", recording.id(2)));
    assert_eq!(notes.written(), ["Tea, edit"]);
}

#[test]
fn a_login_creates_nothing_and_a_first_list_shows_old_things() {
    let recording = Recording::of(|recorder| {
        Visitor::new(recorder, 1).post("/login", "username=admin&password=first-pass-1");
        Visitor::new(recorder, 2).post("/notes", "title=New&then=list");
        Visitor::new(recorder, 3).post("/notes/2/comment", "text=hello");
        Visitor::new(recorder, 4).get("/notes/2");
    });
    assert_eq!(recording.needs(), [NONE; 4]);
    let without_login = Recording::of(|recorder| {
        Visitor::new(recorder, 1).post("/notes", "title=New&then=list");
        Visitor::new(recorder, 2).get("/notes/2");
    });
    assert_eq!(without_login.needs(), [NONE; 2]);
}

#[test]
fn a_slug_needs_its_note_and_the_changes_of_its_state_but_not_every_comment() {
    let recording = Recording::of(|recorder| {
        Visitor::new(recorder, 1).post("/notes", "title=Harbour+Festival&draft=yes");
        for (visitor, action) in (2..).zip([
            "publish", "hide", "publish", "comment", "comment", "comment",
        ]) {
            Visitor::new(recorder, visitor).post(&format!("/notes/101/{action}"), "by=me");
        }
        Visitor::new(recorder, 9).get("/read/harbour-festival");
    });
    let (notes, _) = recording.replay("cat sessions", &format!("--session {}", recording.id(7)));
    assert_eq!(
        notes.written(),
        ["Harbour Festival, publish, hide, publish, comment"]
    );
}

#[test]
fn a_404_needs_the_deletion_of_what_was_there_before_the_recording() {
    let recording = Recording::of(|recorder| {
        Visitor::new(recorder, 1).post("/notes/2/delete", "sure=yes");
        Visitor::new(recorder, 2).get("/notes/2");
    });
    assert_eq!(recording.needs()[1], [0]);
}

#[test]
fn equal_numbers_of_different_kinds_are_different_things() {
    let application = Mock::answering(|request| match request.target().strip_suffix("/add") {
        Some(kind) => response(303, &[&format!("Location: {kind}/multiple/1")], ""),
        None => response(200, &["Content-Type: text/html"], "<p>"),
    });
    let recording = Recording::on(&application, |recorder| {
        Visitor::new(recorder, 1).post("/admin/images/add", "a=b");
        Visitor::new(recorder, 2).post("/admin/documents/add", "a=b");
        for (visitor, target) in (3..).zip([
            "/admin/images/multiple/1",
            "/admin/documents/multiple/1",
            "/books/1",
        ]) {
            Visitor::new(recorder, visitor).get(target);
        }
    });
    assert_eq!(recording.needs()[2..], [&[0][..], &[1], &[]]);
}

#[test]
fn an_upload_is_needed_by_whoever_fetches_a_copy_of_it() {
    let recording = Recording::of(|recorder| {
        let body = "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"harbour.png\"\r\n\r\nPNG\r\n--b--\r\n";
        recorder.send(
            "POST /upload",
            &["Content-Type: multipart/form-data; boundary=b"],
            body,
        );
        for (visitor, name) in
            (2..).zip(["harbour.png", "harbour_x7Kq2Zp.width-200.png", "logo.png"])
        {
            Visitor::new(recorder, visitor).get(&format!("/media/{name}"));
        }
    });
    assert_eq!(recording.needs()[1..], [&[0][..], &[0], &[]]);
}

#[test]
fn a_log_with_bodies_has_needs_too() {
    let recording = Recording::of(|_| {});
    let line = |visitor: u8, second: u8, request: &str, status: u16, body: &str| {
        format!(
            r#"{{"remote_addr":"198.51.100.{visitor}","time_iso8601":"2025-03-10T10:00:0{second}+00:00","request":"{request} HTTP/1.1","status":{status},"request_body":"{body}"}}"#
        )
    };
    let lines = [
        line(
            1,
            1,
            "POST /register",
            303,
            "username=nina&password=nina-Stoat-58q",
        ),
        line(1, 2, "POST /notes", 303, "title=Logged"),
        line(1, 3, "GET /notes/113", 200, ""),
        line(
            2,
            4,
            "POST /login",
            303,
            "username=nina&password=nina-Stoat-58q",
        ),
        line(2, 5, "POST /notes/113/edit", 303, "text=more"),
    ];
    recording
        .0
        .write("log", lines.join("\n"))
        .ok("log2sess log > sessions");
    let (notes, _) = recording.replay("cat sessions", &format!("--session {}", recording.id(1)));
    assert_eq!(notes.written(), ["Logged, edit"]);
}

#[test]
fn the_new_slug_of_an_old_note_needs_the_changes_since_the_renaming() {
    let application = Mock::answering(|_| response(204, &[], ""));
    let recording = Recording::on(&application, |recorder| {
        Visitor::new(recorder, 1).post("/notes/2/edit", "title=Harbour+Festival");
        Visitor::new(recorder, 2).post("/notes/2/publish", "sure=yes");
        Visitor::new(recorder, 3).get("/read/harbour-festival");
    });
    assert_eq!(recording.needs(), [vec![], vec![0], vec![0, 1]]);
}

#[test]
fn an_edit_of_an_old_page_needs_the_one_that_filled_it_again() {
    let application = Mock::answering(|_| response(204, &[], ""));
    let recording = Recording::on(&application, |recorder| {
        for (number, text) in (1..).zip(["one", "two", "", "three", "four", "five"]) {
            Visitor::new(recorder, number).post("/pages/7/edit", &format!("text={text}"));
        }
    });
    assert_eq!(
        recording.needs(),
        [vec![], vec![], vec![], vec![2], vec![3], vec![3]]
    );
}

#[test]
fn a_number_in_a_script_does_not_make_a_later_id_old() {
    let application = Mock::answering(|request| match request.head.starts_with("POST /notes ") {
        true => response(303, &["Location: /notes"], ""),
        false => {
            let link = if request.header("cookie").is_empty() {
                ""
            } else {
                "<a href=/notes/8>Tea</a>"
            };
            let page = format!(
                r#"<script>start([{{"_id": 7}}, {{"_id": 8}}])</script><a href=/notes/1>Old</a>{link}"#
            );
            response(200, &["Content-Type: text/html"], page)
        }
    });
    let recording = Recording::on(&application, |recorder| {
        Visitor::new(recorder, 1).get("/notes");
        let mut writer = Visitor::new(recorder, 2);
        writer.headers.push("Cookie: theme=dark".to_owned());
        writer.post("/notes", "title=Tea");
        Visitor::new(recorder, 3).get("/notes/8");
    });
    assert_eq!(recording.needs(), [vec![], vec![], vec![1]]);
}

//! Notes with ids and slugs, and accounts. It starts with the notes 1 to 3 and the account `admin`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::mock::{Message, Mock, response};

const HTML: &str = "Content-Type: text/html";

#[derive(Clone, Default)]
struct Note {
    title: String,
    /// What was done to it.
    history: Vec<String>,
    is_hidden: bool,
}

#[derive(Default)]
struct Data {
    next_id: u32,
    notes: BTreeMap<u32, Note>,
    /// Passwords by name and by e-mail address.
    accounts: BTreeMap<String, String>,
    logins: u32,
}

pub struct Notes {
    pub mock: Mock,
    data: Arc<Mutex<Data>>,
}

impl Notes {
    pub fn from_id(next_id: u32) -> Self {
        let old = |title: &str| Note {
            title: title.to_owned(),
            ..Note::default()
        };
        let data = Arc::new(Mutex::new(Data {
            next_id,
            notes: (1..)
                .zip(["Old one", "Old two", "Old three"].map(old))
                .collect(),
            ..Data::default()
        }));
        let shared = data.clone();
        Self {
            mock: Mock::answering(move |request| shared.lock().unwrap().answer(request)),
            data,
        }
    }

    /// Each new note's title, and what was done to it.
    pub fn written(&self) -> Vec<String> {
        let data = self.data.lock().unwrap();
        let new = data
            .notes
            .range(4..)
            .map(|(_, note)| [std::slice::from_ref(&note.title), &note.history].concat());
        new.map(|words| words.join(", ")).collect()
    }

    /// The value of a field in each request to a path.
    pub fn sent(&self, path: &str, name: &str) -> Vec<String> {
        let requests = self
            .mock
            .seen()
            .into_iter()
            .filter(|request| request.target() == path);
        requests
            .filter_map(|request| field(&request, name))
            .collect()
    }
}

fn field(request: &Message, name: &str) -> Option<String> {
    let mut found = None;
    let syntax =
        request_fields::Syntax::of_body(Some(request.header("content-type")), &request.body)?;
    syntax.scan(&request.body, |field| {
        found = found
            .take()
            .or((field.key == name).then(|| field.value.to_owned()))
    });
    found
}

fn slug(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}

fn see_other(target: &str, more: &[&str]) -> Vec<u8> {
    response(
        303,
        &[&[&*format!("Location: {target}")], more].concat(),
        "",
    )
}

impl Data {
    fn answer(&mut self, request: &Message) -> Vec<u8> {
        let get = |name| field(request, name).unwrap_or_default();
        let is_post = request.head.starts_with("POST");
        match (
            is_post,
            &request.target().split('/').skip(1).collect::<Vec<_>>()[..],
        ) {
            (true, ["notes"] | ["api", "notes"]) => {
                let id = self.next_id;
                self.next_id = id + 1;
                self.notes.insert(
                    id,
                    Note {
                        title: get("title"),
                        is_hidden: !get("draft").is_empty(),
                        ..Note::default()
                    },
                );
                match (request.target(), get("then").as_str()) {
                    ("/api/notes", _) => response(
                        201,
                        &["Content-Type: application/json"],
                        format!(r#"{{"id":{id}}}"#),
                    ),
                    (_, "list") => see_other("/notes", &[]),
                    (_, "nothing") => response(204, &[], ""),
                    _ => see_other(&format!("/notes/{id}"), &[]),
                }
            }
            (false, ["notes"]) => {
                let links = self
                    .notes
                    .iter()
                    .map(|(id, note)| format!("<a href=/notes/{id}>{}</a>", note.title));
                response(200, &[HTML], links.collect::<String>())
            }
            (false, ["rows"]) => {
                let row = |(id, note): (&u32, &Note)| {
                    format!(
                        "<a href=/notes/{id}>{}</a><form method=post action=/notes/{id}/delete><button>Delete</button></form>",
                        note.title
                    )
                };
                response(200, &[HTML], self.notes.iter().map(row).collect::<String>())
            }
            (false, ["api", "notes"]) => {
                let items = Vec::from_iter(self.notes.keys().map(|id| format!(r#"{{"id":{id}}}"#)));
                response(
                    200,
                    &["Content-Type: application/json"],
                    format!("[{}]", items.join(",")),
                )
            }
            (true, ["star"]) => {
                let digits = request
                    .text()
                    .rsplit('\n')
                    .next()
                    .unwrap()
                    .replace(|c: char| !c.is_ascii_digit(), "");
                self.on_note(digits.parse().unwrap(), Some("star"))
            }
            (_, ["notes", id, action @ ..]) => {
                self.on_note(id.parse().unwrap_or(0), action.first().copied())
            }
            (false, ["read", wanted]) => {
                let is_there = self
                    .notes
                    .values()
                    .any(|note| slug(&note.title) == *wanted && !note.is_hidden);
                response(if is_there { 200 } else { 404 }, &[HTML], "<p>")
            }
            (true, ["register"]) if get("password").len() < 8 => {
                response(200, &[HTML], "<form><input type=password name=password>")
            }
            (true, ["register"]) => {
                self.accounts
                    .extend([get("username"), get("email")].map(|name| (name, get("password"))));
                see_other("/", &[])
            }
            (true, ["login"]) => {
                let (name, password) = (get("username"), get("password"));
                let is_admin =
                    name == "admin" && ["first-pass-1", "Live-login-3"].contains(&&*password);
                if !is_admin && self.accounts.get(&name) != Some(&password) {
                    return response(
                        200,
                        &[HTML],
                        "<form><input name=username><input name=password></form>",
                    );
                }
                self.logins += 1;
                see_other(
                    "/notes",
                    &[&format!("Set-Cookie: sid=login{:08}", self.logins)],
                )
            }
            _ => response(200, &[HTML], "<p>fine"),
        }
    }

    fn on_note(&mut self, id: u32, action: Option<&str>) -> Vec<u8> {
        let Some(note) = self.notes.get_mut(&id) else {
            return response(404, &[HTML], "");
        };
        match action {
            None => return response(200, &[HTML], "<p>a note"),
            Some("publish") if !note.is_hidden => return response(409, &[], ""),
            Some("hide") if note.is_hidden => return response(409, &[], ""),
            Some(action @ ("publish" | "hide")) => note.is_hidden = action == "hide",
            Some("delete") => return self.notes.remove(&id).map(|_| see_other("/", &[])).unwrap(),
            Some(_) => {}
        }
        note.history.extend(action.map(str::to_owned));
        see_other(&format!("/notes/{id}"), &[])
    }
}

//! The forms, links, meta tags and scripts of a page.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use regex::bytes::Regex;
use request_fields::lossy;
use suite_redaction::{Sensitivity, sensitivity};
use url::Url;

use crate::fields::{is_live_name, steady_name};
use crate::markup::{self, Tag, Visitor};
use crate::page::{PasswordInput, is_link};
use crate::shape::{label, may_vary, path_shape, resolve};
use crate::{Focus, Page, script};

/// The text of a link counts up to here.
pub(crate) const MAX_LABEL_BYTES: usize = 200;

/// What starts and ends a stretch in which a tag is only text.
static TEXT_STRETCHES: LazyLock<[(Finder, &str); 2]> = LazyLock::new(|| {
    [
        (Finder::new("<script"), "</script"),
        (Finder::new("<!--"), "-->"),
    ]
});

static LOGOUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i-u)(?:log|sign)[-_ ]?o(?:ut|ff)").expect("a valid pattern"));

struct Form {
    group: u32,
    action: String,
    names: BTreeSet<String>,
}

struct Reader<'a> {
    page: &'a mut Page,
    url: &'a Url,
    base: Cow<'a, Url>,
    /// The latest form. An input outside any form counts as part of the one before.
    form: Option<Form>,
    /// The name of the latest `select` or `textarea`.
    field: String,
    /// The link or option that the next words label.
    labelled: Option<u32>,
}

pub(crate) fn read(page: &mut Page, url: &Url, html: &[u8]) {
    let html = match page.focus {
        Focus::Inputs => from_first_input(html),
        _ => html,
    };
    let mut reader = Reader {
        page,
        url,
        base: Cow::Borrowed(url),
        form: None,
        field: String::new(),
        labelled: None,
    };
    markup::read(html, &mut reader);
    reader.end_form();
}

/// The page from the first tag that bears on inputs.
fn from_first_input(html: &[u8]) -> &[u8] {
    let bears_on_inputs = |&at: &usize| {
        let start = html[at + 1..]
            .first_chunk::<3>()
            .copied()
            .unwrap_or_default();
        matches!(
            &start.map(|letter| letter | 0x20),
            b"bas" | b"for" | b"inp" | b"but" | b"sel" | b"tex"
        )
    };
    let Some(first) = memchr::memchr_iter(b'<', html).find(bears_on_inputs) else {
        return &[];
    };
    let before = &html[..first];
    let may_be_text = TEXT_STRETCHES.iter().any(|(start, end)| {
        let last = start.find_iter(before).last();
        last.is_some_and(|at| memmem::find(&before[at..], end.as_bytes()).is_none())
    });
    &html[if may_be_text { 0 } else { first }..]
}

impl Visitor for Reader<'_> {
    fn tag(&mut self, tag: &Tag) {
        let reads_all = self.page.focus > Focus::Tags;
        let mut group = 0;
        match &tag.name[..] {
            b"a" if reads_all => group = self.start_label(),
            b"option" if reads_all => {
                let group = self.start_label();
                self.choice(&self.field.clone(), tag, group);
            }
            b"form" => group = self.start_form(tag),
            b"input" | b"button" => self.input(tag),
            b"select" | b"textarea" => self.field = self.name(tag).unwrap_or_default().into_owned(),
            b"meta" => self.meta(tag),
            b"base" => {
                let base = tag.get("href").and_then(|href| self.url.join(&href).ok());
                self.base = base.map_or(Cow::Borrowed(self.url), Cow::Owned);
            }
            _ => {}
        }
        if reads_all {
            for (name, value) in tag.attributes() {
                self.any_attribute(name, value, group);
            }
        }
    }

    fn text(&mut self, after: &[u8], text: &[u8]) {
        let words = || lossy(text.trim_ascii());
        match after {
            b"script" if self.page.focus > Focus::Tags => {
                script::read(self.page, &self.base, &words())
            }
            b"textarea" => {
                let group = self.form_group();
                self.page.add_named("field", &self.field, &words(), group);
            }
            // A link is labelled by the first words that follow its tag.
            _ => {
                if let Some(group) = self.labelled.take_if(|_| !text.trim_ascii().is_empty()) {
                    let words = words();
                    let start = &words[..words.floor_char_boundary(MAX_LABEL_BYTES)];
                    self.page.label_group(group, || label([start]));
                }
            }
        }
    }
}

impl Reader<'_> {
    fn any_attribute(&mut self, name: &[u8], value: &[u8], group: u32) {
        let is_url = matches!(name, b"href" | b"src" | b"action" | b"formaction");
        let is_token = || name.ends_with(b"token") || name.windows(4).any(|word| word == b"csrf");
        let is_data = || name.starts_with(b"data-") || name.starts_with(b"hx-") || is_token();
        if !is_url && !name.starts_with(b"on") && !is_data() {
            return;
        }
        let value = lossy(value);
        if name.starts_with(b"on")
            || value.starts_with("javascript:")
            || value.starts_with(['{', '['])
        {
            script::read(self.page, &self.base, &value);
        } else if is_url || is_link(&value) {
            self.page.offers_logout |= name != b"src" && LOGOUT.is_match(value.as_bytes());
            self.page.add_link("link", &self.base, &value, group);
        } else {
            self.page
                .add_named("attribute", &lossy(name), &value, group);
        }
    }

    fn start_form(&mut self, tag: &Tag) -> u32 {
        self.end_form();
        let action = tag.get("action");
        let action = action
            .as_deref()
            .and_then(|action| resolve(&self.base, action));
        let group = self.page.new_group();
        self.form = Some(Form {
            group,
            action: path_shape(action.as_deref().unwrap_or(self.url.path())),
            names: BTreeSet::new(),
        });
        group
    }

    fn end_form(&mut self) {
        if let Some(form) = self.form.take() {
            let texts = form.names.iter().chain([&form.action]).map(String::as_str);
            self.page.label_group(form.group, || label(texts));
        }
    }

    fn form_group(&self) -> u32 {
        self.form.as_ref().map_or(0, |form| form.group)
    }

    /// Notes a control's name, and offers the ids and the token in it.
    fn name<'t>(&mut self, tag: &'t Tag) -> Option<Cow<'t, str>> {
        let name = tag.get("name").or_else(|| tag.get("id"))?;
        let group = self.form_group();
        request_fields::scan_name(&name, |field| {
            if is_live_name(field) {
                self.page
                    .add(&["name:", field.name].concat(), field.value, 0, group);
            }
        });
        if let Some(form) = &mut self.form {
            form.names.insert(name.to_string());
        }
        Some(name)
    }

    fn input(&mut self, tag: &Tag) {
        let Some(name) = self.name(tag) else {
            return;
        };
        let (group, value) = (self.form_group(), tag.get("value").unwrap_or_default());
        match tag
            .get("type")
            .unwrap_or_default()
            .to_ascii_lowercase()
            .as_str()
        {
            "hidden" => {
                self.page.offers_logout |= value.len() < 20 && LOGOUT.is_match(value.as_bytes());
                self.page
                    .add(&["input:", steady_name(&name)].concat(), &value, 0, group);
            }
            "password" => {
                let (action, name) = (self.action(), name.into_owned());
                self.page
                    .password_inputs
                    .push(PasswordInput { action, name });
            }
            "radio" | "checkbox" | "submit" => self.choice(&name, tag, group),
            _ if tag.name == b"button" => self.choice(&name, tag, group),
            _ => {
                if sensitivity(&name) == Some(Sensitivity::Password) {
                    self.page.plain_password_forms.push(self.action());
                }
                self.page.add_named("field", &name, &value, group);
            }
        }
    }

    /// The shape of the path that the latest form goes to.
    fn action(&self) -> String {
        self.form
            .as_ref()
            .map_or_else(|| path_shape(self.url.path()), |form| form.action.clone())
    }

    fn choice(&mut self, name: &str, tag: &Tag, group: u32) {
        if let Some(value) = tag.get("value").filter(|value| may_vary(value)) {
            self.page
                .add(&["choice:", steady_name(name)].concat(), &value, 0, group);
        }
    }

    fn meta(&mut self, tag: &Tag) {
        let content = tag.get("content").unwrap_or_default();
        let is_refresh = |name: Cow<str>| name.eq_ignore_ascii_case("refresh");
        if let Some(name) = tag.get("name").or_else(|| tag.get("property")) {
            self.page.add_named("meta", &name, &content, 0);
        } else if tag.get("http-equiv").is_some_and(is_refresh) {
            // A replay looks for a `location` in the headers alone.
            self.page.add_refresh("link", &self.base, &content);
        }
    }

    fn start_label(&mut self) -> u32 {
        *self.labelled.insert(self.page.new_group())
    }
}

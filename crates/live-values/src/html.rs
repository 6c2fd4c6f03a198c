//! The forms, links, meta tags and scripts of a page.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::str::FromStr;
use std::sync::LazyLock;

use lol_html::html_content::{Element, TextChunk, TextType};
use lol_html::{ElementContentHandlers, HtmlRewriter, Settings, doc_text};
use memchr::memmem;
use regex::bytes::Regex;
use url::Url;

use crate::page::{PasswordInput, is_link};
use crate::shape::{label, may_vary, path_shape, resolve};
use crate::{Focus, Page, script};

/// The text of a link counts up to here.
const MAX_LABEL_BYTES: usize = 200;

static ANY: LazyLock<lol_html::Selector> = LazyLock::new(|| "*".parse().expect("a valid selector"));

/// With no handler for text or other tags, the parser passes over them quickly.
static TAGS: LazyLock<lol_html::Selector> = LazyLock::new(|| {
    "base, meta, form, input, button, textarea"
        .parse()
        .expect("a valid selector")
});

static INPUT_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i-u)<(?:bas|for|inp|but|tex)").expect("a valid pattern"));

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
    base: Url,
    /// The latest form. An input outside any form counts as part of the one before.
    form: Option<Form>,
    select: String,
    /// The link or option whose text is being read.
    labelled: Option<(u32, String)>,

    script: String,
}

pub(crate) fn read(page: &mut Page, url: &Url, html: &[u8]) {
    let focus = page.focus;
    let reader = RefCell::new(Reader {
        page,
        url,
        base: url.clone(),
        form: None,
        select: String::new(),
        labelled: None,

        script: String::new(),
    });
    let selector = if focus <= Focus::Tags { &*TAGS } else { &*ANY };
    let handlers = ElementContentHandlers::default().element(|element: &mut Element| {
        reader.borrow_mut().element(element);
        Ok(())
    });
    let mut settings =
        Settings::new().append_element_content_handler((Cow::Borrowed(selector), handlers));
    if focus > Focus::Tags {
        settings = settings.append_document_content_handler(doc_text!(|text| {
            reader.borrow_mut().text(text);
            Ok(())
        }));
    }
    parse(
        settings,
        if focus == Focus::Inputs {
            from_first_input(html)
        } else {
            html
        },
    );
    let mut reader = reader.into_inner();
    reader.end_label();
    reader.end_form();
}

/// The page from the first tag that bears on inputs.
fn from_first_input(html: &[u8]) -> &[u8] {
    let Some(first) = INPUT_TAG.find(html) else {
        return &[];
    };
    let before = &html[..first.start()];
    let is_open = |(start, end): (&str, &str)| {
        memmem::find_iter(before, start)
            .last()
            .is_some_and(|at| memmem::find(&before[at..], end.as_bytes()).is_none())
    };
    let may_be_text = [("<script", "</script"), ("<!--", "-->")]
        .into_iter()
        .any(is_open);
    &html[if may_be_text { 0 } else { first.start() }..]
}

/// What was found before a fault in the markup still counts.
fn parse(settings: Settings, html: &[u8]) {
    let mut parser = HtmlRewriter::new(settings.with_strict(false), |_: &[u8]| {});
    let _ = parser.write(html).and_then(|()| parser.end());
}

fn attribute(element: &Element, name: &str) -> Option<String> {
    Some(html_escape::decode_html_entities(&element.get_attribute(name)?).into_owned())
}

impl Reader<'_> {
    fn element(&mut self, element: &Element) {
        if element.attributes().is_empty() && element.tag_name() != "form" {
            return;
        }
        let mut group = 0;
        match element.tag_name().as_str() {
            "a" => group = self.start_label(),
            "form" => group = self.start_form(element),
            "input" | "button" | "textarea" => self.input(element),
            "select" => self.select = attribute(element, "name").unwrap_or_default(),
            "option" => {
                let group = self.start_label();
                self.choice(&self.select.clone(), element, group);
            }
            "meta" => self.meta(element),
            "base" => {
                let base = attribute(element, "href").and_then(|href| self.url.join(&href).ok());
                self.base = base.unwrap_or_else(|| self.url.clone());
            }
            _ => {}
        }
        if self.page.focus <= Focus::Tags {
            return;
        }
        for found in element.attributes() {
            self.any_attribute(&found.name(), || found.value(), group);
        }
    }

    fn any_attribute(&mut self, name: &str, raw: impl Fn() -> String, group: u32) {
        let is_url = ["href", "src", "action", "formaction"].contains(&name);
        let is_token = name.contains("csrf") || name.ends_with("token");
        let is_data = name.starts_with("data-") || name.starts_with("hx-") || is_token;
        if !is_url && !is_data && !name.starts_with("on") {
            return;
        }
        let raw = raw();
        let value = html_escape::decode_html_entities(&raw);
        if name.starts_with("on")
            || value.starts_with("javascript:")
            || value.starts_with(['{', '['])
        {
            script::read(self.page, &self.base, &value);
        } else if is_url || is_link(&value) {
            self.page.offers_logout |= name != "src" && LOGOUT.is_match(value.as_bytes());
            self.page.add_link("link", &self.base, &value, group);
        } else {
            self.page.add_named("attribute", name, &value, group);
        }
    }

    fn start_form(&mut self, element: &Element) -> u32 {
        self.end_form();
        let action = attribute(element, "action").and_then(|action| resolve(&self.base, &action));
        let group = self.page.new_group();
        let action = path_shape(action.as_deref().unwrap_or(self.url.path()));
        self.form = Some(Form {
            group,
            action,
            names: BTreeSet::new(),
        });
        group
    }

    fn end_form(&mut self) {
        if let Some(Form {
            group,
            action,
            names,
        }) = self.form.take()
        {
            self.page.group_labels.insert(
                group,
                label(names.iter().chain([&action]).map(String::as_str)),
            );
        }
    }

    fn input(&mut self, element: &Element) {
        let Some(name) = attribute(element, "name").or_else(|| attribute(element, "id")) else {
            return;
        };
        let group = self.form.as_ref().map_or(0, |form| form.group);
        let kind = attribute(element, "type")
            .unwrap_or_default()
            .to_ascii_lowercase();
        match kind.as_str() {
            "hidden" => {
                let value = attribute(element, "value").unwrap_or_default();
                self.page.offers_logout |= value.len() < 20 && LOGOUT.is_match(value.as_bytes());
                self.page.add(format!("input:{name}"), &value, 0, group);
            }
            "password" => {
                let action = self
                    .form
                    .as_ref()
                    .map_or_else(|| path_shape(self.url.path()), |form| form.action.clone());
                self.page.password_inputs.push(PasswordInput {
                    action,
                    name: name.clone(),
                });
            }
            "radio" | "checkbox" | "submit" => self.choice(&name, element, group),
            _ if element.tag_name() == "button" => self.choice(&name, element, group),
            _ => self.page.add_named(
                "field",
                &name,
                &attribute(element, "value").unwrap_or_default(),
                group,
            ),
        }
        if let Some(form) = &mut self.form {
            form.names.insert(name);
        }
    }

    fn choice(&mut self, name: &str, element: &Element, group: u32) {
        if let Some(value) = attribute(element, "value").filter(|value| may_vary(value)) {
            self.page.add(format!("choice:{name}"), &value, 0, group);
        }
    }

    fn meta(&mut self, element: &Element) {
        let content = attribute(element, "content").unwrap_or_default();
        if let Some(name) = attribute(element, "name").or_else(|| attribute(element, "property")) {
            self.page.add_named("meta", &name, &content, 0);
        } else if attribute(element, "http-equiv")
            .is_some_and(|name| name.eq_ignore_ascii_case("refresh"))
        {
            // A replay looks for a `location` in the headers alone.
            self.page.add_refresh("link", &self.base, &content);
        }
    }

    fn start_label(&mut self) -> u32 {
        self.end_label();
        let group = self.page.new_group();
        self.labelled = Some((group, String::new()));
        group
    }

    fn end_label(&mut self) {
        if let Some((group, text)) = self.labelled.take() {
            self.page.group_labels.insert(group, label([text.as_str()]));
        }
    }

    /// A link is labelled by the first words that follow its tag.
    fn text(&mut self, chunk: &TextChunk) {
        if chunk.text_type() == TextType::ScriptData {
            self.script.push_str(chunk.as_str());
            if chunk.last_in_text_node() {
                script::read(self.page, &self.base, &std::mem::take(&mut self.script));
            }
        } else if let Some((_, text)) = &mut self.labelled {
            let fresh = chunk.as_str().trim();
            text.push_str(
                &fresh[..fresh.floor_char_boundary(MAX_LABEL_BYTES.saturating_sub(text.len()))],
            );
            if chunk.last_in_text_node() && !text.is_empty() {
                self.end_label();
            }
        }
    }
}

/// A CSS selector, for rules.
#[derive(Clone, Debug)]
pub struct Selector(lol_html::Selector);

impl FromStr for Selector {
    type Err = lol_html::errors::SelectorError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl Selector {
    /// An attribute of the first element that matches, or else its text.
    pub fn first(&self, html: &[u8], attribute_name: Option<&str>) -> Option<String> {
        let found = RefCell::new(Vec::new());
        let handlers = ElementContentHandlers::default()
            .element(|element: &mut Element| {
                found.borrow_mut().push(
                    attribute_name.map_or(Some(String::new()), |name| element.get_attribute(name)),
                );
                Ok(())
            })
            .text(|chunk: &mut TextChunk| {
                if let ([Some(text)], None) = (&mut found.borrow_mut()[..], attribute_name) {
                    text.push_str(chunk.as_str());
                }
                Ok(())
            });
        parse(
            Settings::new().append_element_content_handler((Cow::Borrowed(&self.0), handlers)),
            html,
        );
        let raw = found.into_inner().into_iter().flatten().next()?;
        Some(html_escape::decode_html_entities(raw.trim()).into_owned())
    }
}

//! A response, and the links and forms in it.

use anyhow::{Context, Result};
use scraper::{ElementRef, Html, Selector};

#[derive(Default)]
pub struct Page {
    /// The path and query, after any redirects.
    pub target: String,
    pub status: u16,
    pub body: Vec<u8>,
}

pub struct Form {
    pub action: String,
    pub is_post: bool,
    pub inputs: Vec<Input>,
}

pub struct Input {
    pub name: String,
    pub value: String,
    pub is_file: bool,
}

impl Page {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn json(&self) -> Result<serde_json::Value> {
        serde_json::from_slice(&self.body).with_context(|| format!("{} is not JSON", self.target))
    }

    /// The text and the target of each link.
    pub fn links(&self) -> Vec<(String, String)> {
        self.each("a[href]", |link| {
            (link.text().collect(), attribute(link, "href"))
        })
    }

    pub(crate) fn meta(&self, name: &str) -> Option<String> {
        let selector = format!("meta[name={name}]");
        self.each(&selector, |tag| attribute(tag, "content")).pop()
    }

    pub(crate) fn form(&self, action_end: &str) -> Result<Form> {
        let mut forms = self.each("form", read_form).into_iter();
        let found = forms.find(|form| form.action.ends_with(action_end));
        found.with_context(|| format!("{} has no form for {action_end}", self.target))
    }

    fn each<T>(&self, selector: &str, read: impl Fn(ElementRef) -> T) -> Vec<T> {
        let selector = Selector::parse(selector).expect("our selectors are well formed");
        let document = Html::parse_document(&self.text());
        document.select(&selector).map(read).collect()
    }
}

fn read_form(form: ElementRef) -> Form {
    let elements = form.descendent_elements();
    let inputs = elements.filter(|element| element.value().name() == "input");
    let read_input = |input| Input {
        name: attribute(input, "name"),
        value: attribute(input, "value"),
        is_file: attribute(input, "type") == "file",
    };
    Form {
        action: attribute(form, "action"),
        is_post: attribute(form, "method") == "post",
        inputs: inputs.map(read_input).collect(),
    }
}

fn attribute(element: ElementRef, name: &str) -> String {
    element.attr(name).unwrap_or_default().to_owned()
}

//! What a visitor sees of a page.

use std::sync::LazyLock;

use regex::Regex;
use scraper::{ElementRef, Html};
use url::Url;

use crate::form::Form;

static SCRIPT_REDIRECT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(?:\w+\.)?location(?:\.href)?\s*=\s*['"]([^'"]+)['"];?\s*$"#)
        .expect("a valid expression")
});

pub(crate) struct Page {
    pub url: Url,
    pub title: Option<String>,
    pub links: Vec<Link>,
    pub forms: Vec<Form>,
    /// What a browser loads next by itself: frames, and the target of a script that only redirects.
    pub loads: Vec<Url>,
    pub embedded: Vec<Url>,
}

#[derive(Clone)]
pub(crate) struct Link {
    pub url: Url,
    /// The target, a space and the text: what a step's expression is matched against.
    pub label: String,
}

impl Page {
    /// Whatever points to another origin is left out.
    pub fn parse(url: Url, html: &str) -> Self {
        let mut page = Self {
            url,
            title: None,
            links: Vec::new(),
            forms: Vec::new(),
            loads: Vec::new(),
            embedded: Vec::new(),
        };
        let document = Html::parse_document(html);
        for element in document.root_element().descendent_elements() {
            page.see(element);
        }
        page
    }

    /// The path and query, a space and the title: what a step's expression is matched against.
    pub fn label(&self) -> String {
        let title = self.title.as_deref().unwrap_or_default();
        format!("{} {title}", target_of(&self.url))
    }

    fn see(&mut self, element: ElementRef) {
        let target = |name| {
            resolve(
                &self.url,
                element
                    .attr(name)
                    .filter(|value| !value.is_empty() && !value.starts_with('#'))?,
            )
        };
        match element.value().name() {
            "a" | "area" => self.links.extend(target("href").map(|url| {
                let label = format!("{} {}", target_of(&url), text_of(element));
                Link { url, label }
            })),
            // Inline pictures have titles too.
            "title" if self.title.is_none() => self.title = Some(text_of(element)),
            "form" => self.forms.extend(Form::parse(&self.url, element)),
            "frame" | "iframe" => self.loads.extend(target("src")),
            "link" => self.embedded.extend(target("href")),
            "img" => self.embedded.extend(target("src")),
            "script" => {
                self.embedded.extend(target("src"));
                let code = text_of(element);
                self.loads.extend(
                    SCRIPT_REDIRECT
                        .captures(&code)
                        .and_then(|to| resolve(&self.url, &to[1])),
                );
            }
            _ => {}
        }
    }
}

pub(crate) fn resolve(base: &Url, reference: &str) -> Option<Url> {
    let mut url = base
        .join(reference)
        .ok()
        .filter(|url| url.origin() == base.origin())?;
    url.set_fragment(None);
    Some(url)
}

pub(crate) fn target_of(url: &Url) -> &str {
    &url[url::Position::BeforePath..]
}

pub(crate) fn text_of(element: ElementRef) -> String {
    element
        .text()
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

use std::borrow::Cow;
use std::cell::RefCell;
use std::str::FromStr;

use lol_html::html_content::{Element, TextChunk};
use lol_html::{ElementContentHandlers, HtmlRewriter, Settings};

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
        let settings = Settings::new()
            .append_element_content_handler((Cow::Borrowed(&self.0), handlers))
            .with_strict(false);
        // What was found before a fault in the markup still counts.
        let mut parser = HtmlRewriter::new(settings, |_: &[u8]| {});
        let _ = parser.write(html).and_then(|()| parser.end());
        let raw = found.into_inner().into_iter().flatten().next()?;
        Some(html_escape::decode_html_entities(raw.trim()).into_owned())
    }
}

//! Answers in XML, and those that replace parts of a page, as JSF and ASP.NET send them.

use request_fields::Syntax;
use url::Url;

use crate::page::is_link;
use crate::{Page, html};

/// In JSF, `<update id="j_id1:jakarta.faces.ViewState:0">` renews the hidden input of that name.
pub(crate) fn read_xml(page: &mut Page, url: &Url, xml: &[u8]) {
    let mut input = None;
    Syntax::Text.scan(xml, |field| match (field.name, input.take()) {
        ("update", Some(name)) => page.add(&format!("input:{name}"), field.value, 0, 0),
        ("id", _) if field.value.contains(".faces.") => {
            let name = field.value.split(':').find(|name| name.contains(".faces."));
            input = name
                .filter(|name| !name.ends_with("ViewRoot"))
                .map(str::to_owned);
        }
        (name, _) => {
            if field.value.contains('<') {
                html::read(page, url, field.value.as_bytes());
            } else if is_link(field.value) {
                page.add_link(
                    "link",
                    url,
                    &html_escape::decode_html_entities(field.value),
                    0,
                );
            }
            page.add_named("xml", name, field.value, 0);
        }
    });
}

/// An `UpdatePanel` renews a hidden input with `LENGTH|hiddenField|NAME|VALUE|`.
pub(crate) fn read_panel_inputs(page: &mut Page, text: &[u8]) {
    for entry in String::from_utf8_lossy(text).split("|hiddenField|").skip(1) {
        let mut pieces = entry.split('|');
        if let (Some(name), Some(value)) = (pieces.next(), pieces.next()) {
            page.add(&format!("input:{name}"), value, 0, 0);
        }
    }
}

/// Such an answer starts with its version, as in `1|#||4|`.
pub(crate) fn is_panel_update(text: &[u8]) -> bool {
    text.starts_with(b"1|#|")
}

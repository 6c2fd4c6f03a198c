//! A form as the page offers it.

use scraper::ElementRef;
use url::Url;

use crate::page::{resolve, target_of, text_of};

#[derive(Clone)]
pub(crate) struct Form {
    pub action: Url,
    pub posts: bool,
    pub is_multipart: bool,
    /// Its id, name, class, action and field names: what a step's expression is matched against.
    pub label: String,
    pub controls: Vec<Control>,
}

#[derive(Clone)]
pub(crate) struct Control {
    pub name: String,
    pub value: String,
    pub kind: Kind,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Kind {
    Hidden,
    /// With the `type` of its input.
    Text {
        of_type: String,
        is_required: bool,
    },
    Checkbox {
        is_checked: bool,
    },
    /// A select, or a group of radio buttons.
    Options(Vec<String>),
    /// With `name=value text`.
    Button {
        label: String,
    },
    File,
}

impl Form {
    pub fn parse(base: &Url, element: ElementRef) -> Option<Self> {
        let attribute = |name| element.attr(name).unwrap_or_default();
        let mut form = Self {
            action: resolve(base, attribute("action"))?,
            posts: attribute("method").eq_ignore_ascii_case("post"),
            is_multipart: attribute("enctype") == "multipart/form-data",
            label: String::new(),
            controls: Vec::new(),
        };
        for control in element
            .descendent_elements()
            .filter(|control| control.attr("disabled").is_none())
        {
            form.add(control);
        }
        let mut label = vec![
            attribute("id"),
            attribute("name"),
            attribute("class"),
            target_of(&form.action),
        ];
        label.extend(form.controls.iter().map(|control| control.name.as_str()));
        form.label = label.join(" ");
        Some(form)
    }

    fn add(&mut self, element: ElementRef) {
        let name = element.attr("name").unwrap_or_default().to_owned();
        let mut value = element.attr("value").unwrap_or_default().to_owned();
        let of_type = element
            .attr("type")
            .unwrap_or_default()
            .to_ascii_lowercase();
        let is_checked = element.attr("checked").is_some();
        let text = |of_type| Kind::Text {
            of_type,
            is_required: element.attr("required").is_some(),
        };
        let kind = match (element.value().name(), of_type.as_str()) {
            ("input" | "button", "button" | "reset") => return,
            ("button", _) | ("input", "submit" | "image") => Kind::Button {
                label: format!("{name}={value} {}", text_of(element)),
            },
            ("input", "radio") => return self.add_radio(name, value, is_checked),
            ("input", "checkbox") => {
                value = element.attr("value").unwrap_or("on").to_owned();
                Kind::Checkbox { is_checked }
            }
            ("input", "file") => Kind::File,
            ("input", _) if of_type == "hidden" || element.attr("readonly").is_some() => {
                Kind::Hidden
            }
            ("input", _) => text(of_type),
            ("textarea", _) => {
                value = element.text().collect();
                text("textarea".to_owned())
            }
            ("select", _) => {
                let options = || {
                    element
                        .descendent_elements()
                        .filter(|inner| inner.value().name() == "option")
                };
                let value_of = |option: ElementRef| {
                    option
                        .attr("value")
                        .map_or_else(|| text_of(option), str::to_owned)
                };
                let selected = options().find(|option| option.attr("selected").is_some());
                value = selected
                    .or(options().next())
                    .map(value_of)
                    .unwrap_or_default();
                Kind::Options(options().map(value_of).collect())
            }
            _ => return,
        };
        self.controls.push(Control { name, value, kind });
    }

    fn add_radio(&mut self, name: String, value: String, is_checked: bool) {
        match self
            .controls
            .iter_mut()
            .find(|control| control.name == name)
        {
            Some(Control {
                value: chosen,
                kind: Kind::Options(options),
                ..
            }) => {
                if is_checked {
                    chosen.clone_from(&value);
                }
                options.push(value);
            }
            _ => self.controls.push(Control {
                name,
                value: value.clone(),
                kind: Kind::Options(vec![value]),
            }),
        }
    }
}

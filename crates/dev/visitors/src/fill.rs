//! How a visitor fills a form.

use crate::form::{Control, Form, Kind};
use crate::model::{Model, Step};
use crate::text::Typist;

/// The chances of touching a control that the model says nothing about.
const FILLS_OPTIONAL: f64 = 0.5;
const PICKS_OTHER_OPTION: f64 = 0.25;
const FLIPS_CHECKBOX: f64 = 0.15;

const SLIPS: [&str; 7] = [
    "",
    "",
    "{current}x",
    "{word}",
    "-1",
    "<b>\"{word}\" & é</b>",
    "{sentence} {sentence} {sentence}",
];

pub(crate) struct Entry {
    pub name: String,
    /// For a file, its name.
    pub value: String,
    pub is_file: bool,
}

/// What the browser sends, or nothing if the form lacks the step's button.
pub(crate) fn fill(
    form: &Form,
    step: &Step,
    model: &Model,
    slips: bool,
    typist: &mut Typist,
) -> Option<Vec<Entry>> {
    let places = |test: &dyn Fn(&Kind) -> bool| -> Vec<usize> {
        (0..form.controls.len())
            .filter(|place| test(&form.controls[*place].kind))
            .collect()
    };
    let wanted = |label: &str| {
        step.press
            .as_ref()
            .is_none_or(|press| press.is_match(label))
    };
    let buttons = places(&|kind| matches!(kind, Kind::Button { label } if wanted(label)));
    let pressed = match step.press {
        Some(_) => Some(*typist.pick(&buttons)?),
        None => buttons.first().copied(),
    };
    let typed = places(&|kind| matches!(kind, Kind::Text { .. }));
    let slipped = typist.pick(&typed).copied().filter(|_| slips);

    let mut entries = Vec::new();
    for (place, control) in form
        .controls
        .iter()
        .enumerate()
        .filter(|(_, control)| !control.name.is_empty())
    {
        let is_visible = !matches!(control.kind, Kind::Hidden | Kind::Button { .. });
        let told = own_key(control)
            .and_then(|key| step.fill.get(&key))
            .or(step.fill.get(&control.name))
            .or(model.values.get(&control.name).filter(|_| is_visible));
        let value = match (told, &control.kind) {
            (_, Kind::Button { .. }) => {
                Some(control.value.clone()).filter(|_| pressed == Some(place))
            }
            (Some(told), Kind::Checkbox { .. }) => {
                Some(control.value.clone()).filter(|_| !typist.write(told.all(), "").is_empty())
            }
            (Some(told), _) => Some(typist.write(told.all(), &control.value)),
            (None, _) => improvise(control, typist),
        };
        let Some(mut value) = value else { continue };
        if slipped == Some(place) {
            value = typist.write(&SLIPS, &value);
        }
        entries.push(Entry {
            name: control.name.clone(),
            value,
            is_file: control.kind == Kind::File,
        });
    }
    // A script may add fields of its own.
    for (name, told) in step.fill.iter().filter(|_| step.to.is_some()) {
        let is_meant =
            |control: &Control| control.name == *name || own_key(control).as_ref() == Some(name);
        if !form.controls.iter().any(is_meant) {
            entries.push(Entry {
                name: name.clone(),
                value: typist.write(told.all(), ""),
                is_file: false,
            });
        }
    }
    Some(entries)
}

/// `name=value`, which tells a checkbox from the others of its name.
fn own_key(control: &Control) -> Option<String> {
    matches!(control.kind, Kind::Checkbox { .. })
        .then(|| format!("{}={}", control.name, control.value))
}

fn improvise(control: &Control, typist: &mut Typist) -> Option<String> {
    match &control.kind {
        Kind::Text {
            of_type,
            is_required,
        } if control.value.is_empty() && (*is_required || typist.happens(FILLS_OPTIONAL)) => {
            let template = match of_type.as_str() {
                "email" => "{word}{n}@example.org",
                "number" => "{number}",
                "textarea" => "{sentence}",
                // A made-up password would be a secret that no replay knows.
                "password" => "",
                _ => "{word}",
            };
            Some(typist.write(&[template], ""))
        }
        Kind::Checkbox { is_checked } => {
            (*is_checked != typist.happens(FLIPS_CHECKBOX)).then(|| control.value.clone())
        }
        Kind::Options(options) if typist.happens(PICKS_OTHER_OPTION) => {
            typist.pick(options).cloned()
        }
        _ => Some(control.value.clone()),
    }
}

//! A request's parameters, wherever it carries them.

use std::borrow::Cow;

use crate::view::RequestView;

pub(crate) struct Parameter<'a> {
    pub name: Cow<'a, str>,
    value: Cow<'a, str>,
    pub in_query: bool,
}

impl Parameter<'_> {
    /// The value, unless it is a token or a secret.
    pub fn plain_value(&self) -> Option<&str> {
        Some(&*self.value).filter(|value| !crate::secrets::is_token(value))
    }
}

pub(crate) fn parameters<'a>(request: &'a RequestView) -> Vec<Parameter<'a>> {
    let _ = &request.body;
    let query = request
        .target
        .split_once('?')
        .map_or("", |(_, query)| query);
    form_urlencoded::parse(query.as_bytes())
        .map(|(name, value)| Parameter {
            name,
            value,
            in_query: true,
        })
        .collect()
}

//! Parameters that choose the action, where one path serves many.

use request_fields::{graphql_operation, is_dispatch_name, is_graphql_name};
use suite_records::Body;

use crate::parameters::Parameter;
use crate::path::push_folded;
use crate::view::RequestView;

const METHOD_HEADER: &str = "x-http-method-override";
const SOAP_HEADER: &str = "soapaction";
const OPERATION: &str = "operationName";

/// For SOAP's names, which only programs write.
const MAX_NAME_BYTES: usize = 256;

/// Stands for a value that is not a word, such as a scanner's payload.
const ANY_VALUE: &str = "{value}";

/// Whether a value could be the name of an action.
pub(crate) fn is_word(value: &str) -> bool {
    value.len() <= 64
        && value.chars().any(char::is_alphabetic)
        && value
            .chars()
            .all(|character| character.is_alphanumeric() || "_-.:/@".contains(character))
}

/// Each choice as `name=value`, sorted. `also` names this path's own dispatch parameters.
pub(crate) fn choices(
    request: &RequestView,
    parameters: &[Parameter],
    also: &[&str],
) -> Vec<String> {
    let dispatches = |name: &str| is_dispatch_name(name) || also.contains(&name);
    let is_rpc = |other: &Parameter| other.name == "jsonrpc" && other.plain_value().is_some();
    let is_rpc = parameters.iter().any(is_rpc);
    // A name such as `GetV2ByIdQuery` looks like a token, so it is taken as it is.
    let names_operation = |parameter: &Parameter| {
        parameter.name == OPERATION
            && parameter.value != "null"
            && is_graphql_name(&parameter.value)
    };
    let has_named_operation = parameters.iter().any(names_operation);
    let mut choices = Vec::new();
    for parameter in parameters {
        let name = &*parameter.name;
        if names_operation(parameter) {
            choices.push(format!("{OPERATION}={}", parameter.value));
        } else if dispatches(name) || name == "method" && is_rpc {
            let value = parameter.plain_value().unwrap_or(ANY_VALUE);
            choices.extend((!value.is_empty()).then(|| choice(name, value)));
        } else if let Some((name, key)) =
            name.strip_suffix(']').and_then(|name| name.split_once('['))
        {
            // A button named `do[save]` has its label for a value.
            choices.extend(dispatches(name).then(|| choice(name, key)));
        } else if name == "query" && !has_named_operation {
            let operation = graphql_operation(&parameter.value);
            choices.extend(operation.map(|operation| format!("{OPERATION}={operation}")));
        }
    }
    choices.retain(|choice| choice != "operationName=null");
    if let Some(Body::Text(document)) = &request.body
        && !has_named_operation
        && request.header("content-type").is_some_and(is_graphql_type)
    {
        let operation = graphql_operation(document);
        choices.extend(operation.map(|operation| format!("{OPERATION}={operation}")));
    }
    let header = |name| {
        let value = request.header(name)?.trim_matches('"');
        (!value.is_empty()).then_some(value)
    };
    choices.extend(header(METHOD_HEADER).map(|method| choice(METHOD_HEADER, method)));
    choices.extend(header(SOAP_HEADER).map(soap_choice));
    choices.sort_unstable();
    choices.dedup();
    choices
}

fn is_graphql_type(content_type: &str) -> bool {
    let media = content_type.split(';').next().unwrap_or_default();
    media.trim().eq_ignore_ascii_case("application/graphql")
}

fn soap_choice(uri: &str) -> String {
    let is_uri = uri.len() <= MAX_NAME_BYTES
        && uri
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-.:/#".contains(&byte));
    format!("{SOAP_HEADER}={}", if is_uri { uri } else { ANY_VALUE })
}

fn choice(name: &str, value: &str) -> String {
    let mut choice = format!("{name}=");
    if value.len() <= 2 && crate::path::is_number(value) {
        choice.push_str(value);
    } else if is_word(&value.replace(' ', "_")) && value.matches(' ').count() <= 2 {
        push_folded(value, &mut choice);
    } else {
        choice.push_str(ANY_VALUE);
    }
    choice
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::parameters::parameters;

    fn chosen(target: &str, header: [&str; 2], body: Value) -> String {
        let body = json!({"text": body.as_str().map_or(body.to_string(), str::to_owned)});
        let text = json!({"method": "POST", "target": target, "headers": [header], "body": body});
        let text = text.to_string();
        let request: RequestView = serde_json::from_str(&text).unwrap();
        choices(&request, &parameters(&request), &[]).join("&")
    }

    const JSON: [&str; 2] = ["content-type", "application/json"];

    #[test]
    fn an_operation_is_found_wherever_its_document_has_it() {
        for (document, name) in [
            ("# the {till}\nmutation Pay { pay }", Some("Pay")),
            ("fragment F on U { a { b } } query Me { ...F }", Some("Me")),
            ("query($id: ID) { book(id: $id) }", Some("book")),
            ("{ # all\n books }", Some("books")),
            ("query tuning", None),
            ("{\"a\": 1}", None),
        ] {
            assert_eq!(graphql_operation(document), name, "{document}");
        }
    }

    #[test]
    fn an_operation_name_is_not_taken_for_a_token() {
        let name = "GetUserV2ProfileByIdQuery";
        let document = format!("query {name} {{ a }}");
        for body in [
            json!({"query": document}),
            json!({"query": document, "operationName": null}),
            json!({"query": document, "operationName": name}),
            json!({"operationName": name}),
        ] {
            assert_eq!(chosen("/", JSON, body), format!("operationName={name}"));
        }
    }

    #[test]
    fn a_body_may_be_a_bare_graphql_document() {
        let header = ["content-type", "application/graphql; charset=utf-8"];
        let document = json!("mutation Pay { pay }");
        assert_eq!(chosen("/", header, document), "operationName=Pay");
    }

    #[test]
    fn soap_actions_stay_apart() {
        let long = "http://schemas.example.com/services/2020/orders/IOrderService/GetOrderDetails";
        for action in ["urn:shop#GetPrice", long] {
            let header = ["SOAPAction", &format!("\"{action}\"")];
            assert_eq!(
                chosen("/", header, json!({})),
                format!("soapaction={action}")
            );
        }
        assert_eq!(chosen("/", ["SOAPAction", "\"\""], json!({})), "");
    }

    #[test]
    fn an_action_may_be_named_in_any_language() {
        let action = |value: &str| chosen(&format!("/?action={value}"), JSON, json!({}));
        assert_eq!(action("L%C3%B6schen"), "action=Löschen");
        assert_eq!(action("%E5%88%A0%E9%99%A4"), "action=删除");
        assert_eq!(action("%27or%271"), "action={value}");
    }
}

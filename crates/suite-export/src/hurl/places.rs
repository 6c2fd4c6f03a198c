//! From the place of a live value, such as `input:csrf`, to the capture that finds it there.
//!
//! A place with one value is read by one query. All others become a set of nodes, from which one
//! XPath picks as a replay would. Links and scripts are no nodes, so filters first make a list of them.

use live_values::{may_vary, name_of, path_shape};
use request_fields::{Part, WHOLE_NAME, visit_request};
use suite_records::{LiveValue, Request, header};

use super::patterns::{self, MAX_SHAPE_BYTES, PLUS_IS_SPACE, RANDOM_NAME, Spot, without_origin};
use super::syntax::{Piece, Template, is_tame, literal, quoted, regex, xpath_text};
use super::variables::{After, Variable, Variables};

/// How many of a request's field names are used to know its form.
const MAX_FORM_NAMES: usize = 6;

/// Stands in an XPath for the values that were there before. No tame text holds it.
const BEFORE: char = '\0';

const MARKUP_IN_JSON: &str = r#"body replaceRegex /(?i)\x5Cu003c/ "<" replaceRegex /(?i)\x5Cu003e/ ">" replace "\\u0026" "&" replaceRegex /\x5C(?:(["\/\x5C])|[nrt])/ "$1""#;

/// The inputs that JSF and an ASP.NET `UpdatePanel` renew are written as tags.
const PARTIAL_PAGE: &str = r#"body replace "<![CDATA[" "" replaceRegex /<update id="(?:[^"]*:)?([^":]*\.faces\.[^":]*)[^"]*">([^<\]]*)|\|hiddenField\|([^|]*)\|([^|]*)/ "<input name='$1$3' value='$2$4'>""#;

/// A live value, with all that is known of it.
pub struct Wanted<'a> {
    pub live: &'a LiveValue,
    /// None for a token.
    pub recorded: Option<&'a str>,
    /// The request that sends it, and the one whose response offers it.
    pub request: &'a Request,
    pub source: &'a Request,
    /// What [`in_own_form`] gives for the request.
    pub own_form: &'a str,
    /// Whether `live.new_since` names a request that is sent.
    pub can_compare: bool,
}

pub enum Taken {
    From(Variable),
    /// The recorded value is right, and an assert checks that it is still offered.
    AsRecorded,
    /// Hurl cannot read the place.
    Nowhere,
}

/// The values of a place, as XPath sees them.
struct Nodes {
    /// The query and filters that give the document. Empty for the response itself.
    document: String,
    all: String,
    /// Those that may have had the recorded label, each value once.
    alike: String,
    is_plain: bool,
}

pub fn take(wanted: &Wanted, variables: &mut Variables) -> Taken {
    let LiveValue { place, from, .. } = wanted.live;
    let after = After::Request(*from as usize);
    if !is_tame(place) || place.len() > MAX_SHAPE_BYTES {
        return Taken::Nowhere;
    }
    if let Some((query, is_plain)) = wanted.only_value() {
        let variable = variables.capture(after, wanted.called(), query);
        return Taken::From(Variable {
            is_plain,
            ..variable
        });
    }
    let Some(nodes) = wanted.nodes(after, variables) else {
        return Taken::Nowhere;
    };
    let query = |xpath: String| {
        format!("{} xpath {xpath}", nodes.document)
            .trim_start()
            .to_owned()
    };
    let recorded = wanted.recorded.filter(|recorded| is_tame(recorded));
    if let Some(recorded) = recorded.filter(|&value| wanted.live.listed && !may_vary(value)) {
        let offered = quoted(&format!("{}[.={}]", nodes.all, xpath_text(recorded)));
        variables.assert(after, format!("{} exists", query(offered)));
        return Taken::AsRecorded;
    }
    let before = wanted.values_before(variables);
    let choices = wanted.choices(&nodes, recorded, before.is_some());
    let xpath = with_variable(&first_of(&choices), before.as_ref());
    let variable = variables.capture(after, wanted.called(), query(xpath));
    variables.assert(after, format!("{} not isEmpty", variable.query()));
    Taken::From(Variable {
        is_plain: nodes.is_plain,
        ..variable
    })
}

/// The first value of the first set that has one.
fn first_of(sets: &[String]) -> String {
    let guarded = sets.iter().enumerate().map(|(index, set)| match index {
        0 => set.clone(),
        _ => format!("{set}[not({})]", sets[..index].join("|")),
    });
    format!("string({})", guarded.collect::<Vec<_>>().join("|"))
}

fn with_variable(xpath: &str, before: Option<&Variable>) -> String {
    let mut pieces = Vec::new();
    for (index, text) in xpath.split(BEFORE).enumerate() {
        let variable = before.filter(|_| index > 0);
        pieces.extend(variable.map(|variable| Piece::Variable(variable.name.clone())));
        pieces.push(Piece::Text(text.to_owned()));
    }
    Template(pieces).between('"')
}

impl Wanted<'_> {
    fn kind_and_name(&self) -> (&str, &str) {
        self.live.place.split_once(':').unwrap_or_default()
    }

    /// A segment is called after the one before it.
    fn called(&self) -> &str {
        match Spot::parse(self.kind_and_name().1) {
            Some(Spot {
                shape,
                part: "path",
                name,
            }) => {
                let before = shape.split('/').take(name.parse().unwrap_or(0));
                before
                    .filter(|&segment| segment != "*")
                    .last()
                    .unwrap_or("id")
            }
            _ => name_of(&self.live.place),
        }
    }

    /// The query for a place that needs no choice, and whether its value is always plain.
    fn only_value(&self) -> Option<(String, bool)> {
        let (kind, name) = self.kind_and_name();
        let pair = |before: &str| {
            let pattern = regex(&format!(r"{before}{}=([^&\s]*)", patterns::in_url(name)));
            format!("regex {pattern} {PLUS_IS_SPACE}")
        };
        let query = match kind {
            _ if name == "*" || name.is_empty() => return None,
            "location" => {
                let spot = Spot::parse(name)?;
                let (pattern, is_plain) = spot.pattern(self.recorded, None)?;
                let decoding = if is_plain { "" } else { spot.decoding() };
                let (location, origin) = (self.location()?, without_origin());
                let query = format!("{location} {origin} regex {} {decoding}", regex(&pattern));
                return Some((query.trim_end().to_owned(), is_plain));
            }
            "fragment" => format!("{} {}", self.location()?, pair("#(?:.*&)?")),
            "header" => format!("header {} {WITHOUT_SCHEME}", quoted(name)),
            "cookie" => cookie_query(name)?,
            "body" if self.media().ends_with("urlencoded") => pair("(?:^|&)"),
            "body" => r#"regex /([^"\s]+)/"#.to_owned(),
            "json" if !self.live.listed || self.recorded.is_none() => {
                let query = json_query(name);
                match self.live.field.starts_with("header:") {
                    true => format!("{query} {WITHOUT_SCHEME}"),
                    false => query,
                }
            }
            _ => return None,
        };
        Some((query, false))
    }

    fn media(&self) -> &str {
        let expected = self.source.expect.as_ref();
        expected
            .and_then(|it| it.media.as_deref())
            .unwrap_or_default()
    }

    /// A suite does not say which header stood for a `Location` that was missing.
    fn location(&self) -> Option<&'static str> {
        let expected = self.source.expect.as_ref();
        if expected.is_none_or(|expected| expected.redirect.is_some()) {
            Some(r#"header "Location""#)
        } else {
            header(&self.source.headers, "hx-request").map(|_| r#"header "HX-Redirect""#)
        }
    }

    fn nodes(&self, after: After, variables: &mut Variables) -> Option<Nodes> {
        let (kind, name) = self.kind_and_name();
        if (name == "*" && kind != "input") || name.is_empty() {
            return None;
        }
        if let Some((document, is_plain)) = self.list(after, variables) {
            return Some(Nodes {
                document,
                all: "(//b|//i)[.!='']".to_owned(),
                alike: "(//b[.!=''][not(.=preceding::b)])".to_owned(),
                is_plain,
            });
        }
        let text = xpath_text(name);
        let input = format!("//input[@name={text} or @id={text}]/@value");
        let all = match kind {
            "input" if name == "*" => {
                "//input[string-length(@name)>=20][translate(@name,'0123456789','')!=@name]/@value"
                    .to_owned()
            }
            "input" => input,
            "field" => format!("({input}|//textarea[@name={text}])"),
            "choice" => format!("(//select[@name={text}]//option|//*[@name={text}])/@value"),
            "meta" => format!("//meta[@name={text} or @property={text}]/@content"),
            "attribute" => format!("//@*[name()={text}]"),
            "xml" => {
                let local = xpath_text(name.rsplit(':').next().unwrap_or(name));
                format!("(//*[not(*)]|//@*)[local-name()={local}]")
            }
            _ => return None,
        };
        let document = match self.media() {
            media if kind == "xml" || ["", "text/html"].contains(&media) => "",
            media if media.ends_with("json") => MARKUP_IN_JSON,
            _ => PARTIAL_PAGE,
        };
        let all = format!("{all}[.!='']");
        Some(Nodes {
            document: document.to_owned(),
            alike: format!("({all}{})", self.own_form),
            all,
            is_plain: false,
        })
    }

    /// The filters that write a place's values as HTML: those that may have had the recorded
    /// label in `b`, the others in `i`. Also whether the values are always plain.
    fn list(&self, after: After, variables: &mut Variables) -> Option<(String, bool)> {
        let (kind, name) = self.kind_and_name();
        let literals = |text: &str, before: String| {
            let value = r#"(?:["'`]([^\s"'`<]+)["'`]|(-?[0-9]+))"#;
            let pattern = regex(&format!("(?s).*?{before}{value}|.+"));
            let listed = format!(r#"replaceRegex {pattern} "<b>$1$2</b>""#);
            (
                format!(r#"{text} replaceRegex /\x5C(["\/])/ "$1" {listed}"#),
                false,
            )
        };
        match kind {
            "json" if !name.ends_with("/*") => {
                let key = literal(&unescaped_key(name.rsplit('/').next()?));
                Some(literals("body", format!(r#""{key}"\s*:\s*"#)))
            }
            "script" => {
                let before = format!(r#"[^a-zA-Z0-9_$-]{}["'\]\s]*[:=(,][\s\[]*"#, literal(name));
                Some(literals(r#"body replace "&quot;" "\"""#, before))
            }
            "name" => {
                let pieces: Vec<_> = name.split('*').map(literal).collect();
                let (own, groups) = match name {
                    WHOLE_NAME => (RANDOM_NAME.to_owned(), 1),
                    _ => (pieces.join(r#"([^\]"'<>]+)"#), pieces.len() - 1),
                };
                let pattern = regex(&format!(
                    r#"(?s).*?(?:name|id)=\x5C?["']?{own}[\x5C"'\s>]|.+"#
                ));
                let values: String = (1..=groups)
                    .map(|group| format!("<b>${group}</b>"))
                    .collect();
                Some((
                    format!(r#"body replaceRegex {pattern} "<p>{values}""#),
                    name == WHOLE_NAME,
                ))
            }
            "link" => {
                let spot = Spot::parse(name)?;
                let (any, is_plain) = spot.pattern(self.recorded, None)?;
                let target = &self.request.target;
                let was_followed = name.split_once('>')?.1 == self.live.field
                    && target.len() <= 2 * MAX_SHAPE_BYTES
                    && path_shape(target) == spot.shape;
                let pattern = match spot.pattern(self.recorded, Some(target)) {
                    Some((alike, _)) if was_followed => format!("(?m){alike}|{any}|^.*$"),
                    _ => format!("(?m){any}|^.*$"),
                };
                let links = variables.capture(after, "links", links_query()).query();
                let listed = format!(r#"replaceRegex {} "<b>$1</b><i>$2</i>""#, regex(&pattern));
                let decoding = if is_plain { "" } else { spot.decoding() };
                let document = format!("{links} {listed} {decoding}");
                Some((document.trim_end().to_owned(), is_plain))
            }
            _ => None,
        }
    }

    /// The sets to pick from, the best first.
    fn choices(&self, nodes: &Nodes, recorded: Option<&str>, has_before: bool) -> Vec<String> {
        let Nodes { all, alike, .. } = nodes;
        let (rank, count) = (
            u64::from(self.live.position) + 1,
            u64::from(self.live.others) + 1,
        );
        let mut sets = Vec::new();
        if has_before {
            let new = format!("{all}[not(contains('{BEFORE}',concat('|',.,'|')))]");
            // A set differs from itself if it has two values.
            sets.push(format!("{new}[not({new}!={new})]"));
        }
        sets.extend(recorded.map(|recorded| format!("{all}[.={}]", xpath_text(recorded))));
        match (self.live.listed, recorded) {
            // A list of another length has lost or gained something, so a position means nothing.
            (true, Some(_)) => sets.push(format!("{alike}[{rank}][count({alike})={count}]")),
            (true, None) => sets.extend([format!("{alike}[{rank}]"), all.clone()]),
            (false, _) => sets.push(all.clone()),
        }
        sets
    }

    /// The place's values in the response that lacked only the wanted one, each between bars.
    fn values_before(&self, variables: &mut Variables) -> Option<Variable> {
        let since = self.live.new_since.filter(|_| self.can_compare)?;
        let after = After::Request(since as usize);
        let document = self.list(after, variables).map_or_else(
            || {
                let name = literal(self.kind_and_name().1);
                let tags = format!("<select[^>]*{name}.*?(?:</select|$)|<[^<>]*{name}[^<>]*>[^<]*");
                let pattern = regex(&format!("(?s).*?({tags})|.+"));
                format!(r#"body replaceRegex {pattern} "$1<""#)
            },
            |(document, _)| document,
        );
        let query = format!(r#"{document} replaceRegex /["'<>=\s]+/ "|""#);
        Some(variables.capture(after, "before", query))
    }
}

/// An XPath test for the nodes of the form that sent this request, or of no form.
pub fn in_own_form(request: &Request) -> String {
    if !request.live.iter().any(|live| live.listed) {
        return String::new();
    }
    let mut tests = Vec::new();
    visit_request(request, |address, field| {
        let is_own = matches!(field.part, Part::Form | Part::Multipart | Part::File)
            && !address.contains('>')
            && is_tame(field.name)
            && !may_vary(field.name);
        if is_own && tests.len() < MAX_FORM_NAMES {
            tests.push(format!("[.//@name={}]", xpath_text(field.name)));
        }
    });
    let path = path_shape(&request.target);
    let last_word = path.rsplit('/').find(|&word| word != "*" && is_tame(word));
    if let Some(word) = last_word.filter(|_| request.method != "GET") {
        let word = xpath_text(word);
        tests.push(format!(
            "[contains(@action,{word}) or not(contains(@action,'/'))]"
        ));
    }
    format!("[ancestor::form{} or not(ancestor::form)]", tests.concat())
}

/// A response may say `Bearer` too.
const WITHOUT_SCHEME: &str = r#"replaceRegex /^[A-Za-z-]+ +/ """#;

/// Every link of a response on a line of its own, also those in scripts and JSON.
fn links_query() -> String {
    // A bare `&sect=` is a parameter, and not the entity.
    let unescaped = r#"replaceRegex /&([a-zA-Z0-9_]+=)/ "&amp;$1" htmlUnescape replace "\\/" "/" replace "\\u0026" "&""#;
    let attribute = r#"(?:href|src|action|url) *= *["']?([^"'\s<>]*)"#;
    let string = r#"["'`]((?:/|https?:|[^"'`\s<>?]*\?)[^"'`\s<>\x5C]*)"#;
    let links = regex(&format!("(?s).*?(?:{attribute}|{string})|.+"));
    format!(
        r#"body {unescaped} replaceRegex {links} "$1$2\n" {}"#,
        without_origin()
    )
}

/// Hurl reads the name with a syntax of its own, so only a plain one is safe.
pub fn cookie_query(name: &str) -> Option<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    (!name.is_empty() && name.chars().all(is_plain))
        .then(|| format!(r#"cookie "{name}" urlDecode"#))
}

fn unescaped_key(key: &str) -> String {
    key.replace("~1", "/").replace("~0", "~")
}

/// Hurl gives one match as itself and several as a list. A doubled wildcard always gives a list.
fn json_query(pointer: &str) -> String {
    let steps = pointer.split('/').skip(1).map(|key| match key {
        "*" => "[*,*]".to_owned(),
        _ => format!(
            "['{}']",
            unescaped_key(key)
                .replace('\\', "\\\\")
                .replace('\'', "\\'")
        ),
    });
    let path = format!("${}", steps.collect::<String>());
    let first = if pointer.split('/').any(|key| key == "*") {
        " first"
    } else {
        ""
    };
    format!("jsonpath {}{first} toString", quoted(&path))
}

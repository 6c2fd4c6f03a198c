//! The words that programmers put in routes, which tell `/account/login` from `/user/alice`.

/// What a request does. One of these beside many slugs is still a route of its own.
const ACTIONS: &str = "
    accept activate add all apply approve archive autocomplete browse bulk callback cancel change check
    checkout clear close compare complete confirm copy count create deactivate delete destroy detail disable
    download duplicate edit enable export feed fetch filter find follow forgot get history import index
    invite latest list load login logoff logon logout lookup manage me merge modify move my new popular
    preview print publish put query recent refresh register reject remove rename reorder reply resend reset
    restore revert rss atom save search send set show sign signin signout signup submit subscribe suggest
    sync toggle unfollow unsubscribe update upload validate verify view vote
";

/// The parts of an application, and the small words between.
const PARTS: &str = "
    a about access account activity address admin ajax alert analytic and api app asset attachment audit
    auth basket billing book bookmark by calendar cart chat code comment config connect
    contact content cookie coupon customer dashboard data debug delivery discount editor email error faq
    favorite favourite follower following form from graphql health help home in inbox info invoice json
    key legal line link log mail main member menu message meta method metric module notification oauth of
    offer option order out overview partner password payment permission ping plan policy preference price
    pricing privacy profile promotion range rating receipt refund report result return review role saved
    security service session setting share shipping sitemap stat statistic status step stock subscription
    success summary support system term thank to token tool transaction type up us usage version voucher
    webhook wishlist wp you
";

/// Folders whose entries are named by data.
const COLLECTIONS: &str = "
    article author blog brand catalog catalogue category channel city collection company course doc entry event file group
    item job listing movie news note offer org package page p people person photo post presentation product
    profile project question range recipe repo shop store story tag talk team thread topic u user video wiki
";

/// Folders whose entries nest to any depth.
const HIERARCHIES: &str = "blob category doc documentation download file folder manual tree wiki";

/// Folders whose entries are named by code, however many there are.
const INTERFACES: &str =
    "admin ajax api cgi-bin dashboard htbin rest rpc wp-admin wp-json .well-known";

/// Words whose numbers count steps and versions, not things.
const NUMBERED: &str = "api http oauth stage step utf v version";

const SCRIPTS: [&str; 12] = [
    ".php", ".jsp", ".do", ".action", ".asp", ".aspx", ".ashx", ".asmx", ".cgi", ".pl", ".cfm",
    ".jsf",
];

/// Splits at punctuation and in camel case.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for character in name.replace("%20", " ").chars() {
        if character.is_ascii_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = character.is_ascii_lowercase();
        spaced.push(if character.is_alphanumeric() {
            character.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether a programmer, and not the site's content, seems to have chosen this name.
pub(super) fn is_code(segment: &str) -> bool {
    let (stem, _) = crate::path::split_extension(segment);
    let words = words(stem);
    let is_known = |word: &String| {
        [ACTIONS, PARTS, COLLECTIONS]
            .iter()
            .any(|list| holds(list, word))
    };
    is_script(segment)
        || is_interface(segment)
        || holds(
            NUMBERED,
            words
                .concat()
                .trim_end_matches(|c: char| c.is_ascii_digit()),
        )
        || segment.starts_with(['.', '_'])
        || words.len() <= 3 && words.iter().all(is_known)
}

pub(super) fn is_action(segment: &str) -> bool {
    let words = words(crate::path::split_extension(segment).0);
    words.len() <= 3 && words.first().is_some_and(|word| holds(ACTIONS, word))
}

pub(super) fn is_script(segment: &str) -> bool {
    let (_, extension) = crate::path::split_extension(segment);
    SCRIPTS
        .iter()
        .any(|script| script.eq_ignore_ascii_case(extension))
}

pub(super) fn is_collection(segment: &str) -> bool {
    holds(COLLECTIONS, &segment.to_ascii_lowercase()) || is_hierarchy(segment)
}

pub(super) fn is_hierarchy(segment: &str) -> bool {
    holds(HIERARCHIES, &segment.to_ascii_lowercase())
}

pub(super) fn is_interface(segment: &str) -> bool {
    let is_version = segment.strip_prefix(['v', 'V']).is_some_and(|rest| {
        let number = rest.split(['.', 'a', 'b']).next().unwrap_or_default();
        number.len() <= 2 && crate::path::is_number(number)
    });
    is_version || holds(INTERFACES, &segment.to_ascii_lowercase())
}

/// Whether a list has the word or its singular.
pub(super) fn holds(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|known| match word.strip_prefix(known) {
            Some("") => true,
            Some("s" | "es") => known.len() > 1,
            _ => known
                .strip_suffix('y')
                .is_some_and(|stem| word.strip_prefix(stem) == Some("ies")),
        })
}

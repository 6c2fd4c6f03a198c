//! `ctx --routes` and `ctx --learn-routes`.

use crate::attributes::{attributes, session, with_sessions};
use crate::shell::Shell;

fn routed(routes: &str, requests: &[&str]) -> Vec<String> {
    let shell = with_sessions(&[session("s", requests)]);
    attributes(&shell.write("routes", routes).ok("ctx --routes routes in"))
}

/// One session a request.
fn traffic(requests: &[String]) -> Shell {
    let sessions = requests
        .iter()
        .enumerate()
        .map(|(id, request)| session(&id.to_string(), &[request]));
    with_sessions(&sessions.collect::<Vec<_>>())
}

/// The learned rules, without comments. `{a,b}` in a request stands for each of its choices.
fn learned(requests: &[&str]) -> Vec<String> {
    let shell = traffic(
        &requests
            .iter()
            .flat_map(|request| expand(request))
            .collect::<Vec<_>>(),
    );
    let file = shell
        .ok("ctx --learn-routes in | tee routes; ctx --routes routes in > /dev/null")
        .stdout;
    let rules = file
        .lines()
        .map(|line| line.split('#').next().unwrap().trim().to_owned());
    rules.filter(|rule| !rule.is_empty()).collect()
}

fn expand(request: &str) -> Vec<String> {
    let Some((before, rest)) = request.split_once('{') else {
        return vec![request.to_owned()];
    };
    let (choices, after) = rest.split_once('}').unwrap();
    choices
        .split(',')
        .flat_map(|choice| expand(&format!("{before}{choice}{after}")))
        .collect()
}

#[test]
fn the_most_specific_template_wins_in_any_order() {
    let rules = [
        "route /p/**",
        "route /p/{slug}",
        "route /p/{slug}.json",
        "route /p/new",
    ];
    let requests = [
        "GET /p/new",
        "GET /p/hat",
        "GET /p/hat/",
        "GET /p/hat.json",
        "GET /p/a/b/",
        "GET /q/1",
    ];
    let expected = [
        "GET /p/**",
        "GET /p/new",
        "GET /p/{slug}",
        "GET /p/{slug}.json",
        "GET /p/{slug}/",
        "GET /q/{id}",
    ];
    assert_eq!(routed(&rules.join("\n"), &requests), expected);
    assert_eq!(
        routed(
            &rules.into_iter().rev().collect::<Vec<_>>().join("\n"),
            &requests
        ),
        expected
    );
}

#[test]
fn a_number_is_digits_alone() {
    assert_eq!(
        routed(
            "/{number}/{slug}\n/{name}/7",
            &["GET /2025/tea", "GET /blog/tea", "GET /blog/7"]
        ),
        ["GET /blog/tea", "GET /{name}/7", "GET /{number}/{slug}"]
    );
}

#[test]
fn routes_are_read_as_people_type_them() {
    let routes = "\u{feff}# mine\r\n\r\n  Route: /u/:name   # users\r\n/café/<slug>/\r\nDISPATCH /index.php page";
    assert_eq!(
        routed(
            routes,
            &[
                "GET /u/ann",
                "GET /caf%C3%A9/x/",
                "GET /index.php?page=cart",
                "GET /list?page=two"
            ]
        ),
        [
            "GET /café/{slug}/",
            "GET /index.php?page=cart",
            "GET /list",
            "GET /u/{name}"
        ]
    );
}

#[test]
fn the_deepest_include_or_exclude_decides() {
    let requests = [
        "GET /",
        "GET /admin",
        "GET /admin/help",
        "GET /administrator",
        "GET /shop/a",
        "GET /shop/img/b",
    ];
    assert_eq!(
        routed(
            "exclude /admin/*\ninclude /admin/help\nasset /shop/img",
            &requests
        ),
        [
            "GET /",
            "GET /admin/help",
            "GET /administrator",
            "GET /shop/a"
        ]
    );
    assert_eq!(
        routed("include /shop\nexclude /shop/img", &requests),
        ["GET /shop/a"]
    );
}

#[test]
fn a_wrong_line_is_named() {
    let shell = with_sessions(&[]);
    for (line, cause) in [
        ("rout /a", "`rout` is no rule"),
        ("route a", "`a` is not a path"),
        ("route /a/{b", "the braces in `{b` do not pair up"),
        ("route /a?b=1", "`/a?b=1` has a query"),
    ] {
        shell
            .write("r", format!("# ok\r\n{line}\r\n"))
            .fails("ctx --routes r in", &format!("r: line 2: {cause}"));
    }
}

#[test]
fn openapi_documents_give_templates_below_their_servers() {
    let yaml = "openapi: 3.1.0\nservers:\n  - url: https://api.example/v1\npaths:\n  x-note: 1\n  /pets/{name}:\n    get:\n      responses:\n        200: {description: ok}\n  /pets/mine: {}\n  /pets/{name}/photo.png:\n";
    let json = r#"{"swagger":"2.0","basePath":"/v1","paths":{"/pets/{name}":{},"/pets/mine":{},"/pets/{name}/photo.png":{}}}"#;
    for document in [yaml, json] {
        assert_eq!(
            routed(
                document,
                &[
                    "GET /v1/pets/rex",
                    "GET /v1/pets/mine",
                    "GET /v1/pets/rex/photo.png"
                ]
            ),
            [
                "GET /v1/pets/mine",
                "GET /v1/pets/{name}",
                "GET /v1/pets/{name}/photo.png"
            ]
        );
    }
}

#[test]
fn slugs_and_names_are_learned_and_actions_beside_them_kept() {
    assert_eq!(
        learned(&[
            "GET /product/{red-shoe,blue-hat,green-scarf,new}",
            "POST /product/red-shoe/reviews 302",
            "GET /users/{ann,bob,cyd,dee,eve}",
            "GET /catalogue/{dune_1,emma_22}/",
            "GET /catalogue/category/{books_1,books/fiction_2,books/fiction/crime_3}/",
            "GET /tracker/{issue,msg}{1,2,3}",
            "GET /2024/{01,02}/{hello-world,on-tea}/",
        ]),
        [
            "route /catalogue/category/**",
            "route /catalogue/{slug}_{number}",
            "route /product/{slug}",
            "route /product/{slug}/reviews",
            "route /tracker/issue{number}",
            "route /tracker/msg{number}",
            "route /users/{name}",
            "route /{number}/{number}/{slug}",
            "route /product/new",
        ]
    );
}

#[test]
fn sections_versions_scripts_and_resources_are_not_folded() {
    let nothing = learned(&[
        "GET /{about,careers,press,solutions,partners,investors,stories,labs,contact-us}",
        "GET /api/{v1,v2,v3}/{widgets,gadgets,ledgers,tenants,clusters,zones,quotas,fleets,drivers,depots,trips,fares,tolls}/7",
        "GET /account/{login,logout,change-password,order-history,email-preferences,address-book,saved-items}",
        "GET /checkout/step{1,2,3}",
        "GET /shop/{index,cart,bestsellers,giftcards,outlet,lookbook}.php",
        "GET /product/{red-shoe,blue-hat,green-scarf} {404,301,500}",
    ]);
    assert_eq!(nothing, [""; 0]);
}

#[test]
fn dispatch_parameters_and_bare_assets_are_learned() {
    assert_eq!(
        learned(&[
            "GET /index.php?page={home,cart,help}&sort={up,down}&n={1,2}",
            "GET /list?flavour={sweet,sour}&n={1,2,3,4}",
            "GET /static/{app,vendor}",
        ]),
        ["dispatch page /index.php", "asset /static"]
    );
}

#[test]
fn attributes_that_look_wrong_get_advice() {
    let slugs = traffic(&expand(
        "GET /product/{red,blue,green,grey,pink,teal}-{hat,cap,tie,bag,belt,sock}",
    ));
    let advice = slugs.ok("ctx in").stderr;
    assert!(
        advice.contains("36 of 36 base requests occur in one session only"),
        "{advice}"
    );
    assert!(advice.contains("ctx --learn-routes"), "{advice}");
    let wiki = traffic(&vec!["GET /index.php?page=a".to_owned(); 60]);
    assert!(wiki.ok("ctx in").stderr.contains("only 1 base request"));
    assert_eq!(
        slugs
            .ok("ctx --learn-routes -q in > r; ctx --routes r in")
            .stderr,
        "ctx: 36 sessions with 1 attribute\n"
    );
}

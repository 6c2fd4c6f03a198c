use replay_diff::Settings;

use crate::run::{NONE, Run, changes_in, report};

fn with_noise(expected: &Run, repeated: &Run, actual: &Run) -> Vec<String> {
    changes_in(&report(
        expected,
        actual,
        Some(repeated),
        &Settings::default(),
    ))
}

fn pages(expected: &str, repeated: &str, actual: &str) -> Vec<String> {
    let [expected, repeated, actual] =
        [expected, repeated, actual].map(|page| Run::new().html(page));
    with_noise(&expected, &repeated, &actual)
}

#[test]
fn only_the_value_that_varied_is_learned() {
    let found = |actual| {
        pages(
            "<p>7 viewing, 12.50 each",
            "<p>31 viewing, 12.50 each",
            actual,
        )
    };
    assert_eq!(found("<p>204 viewing, 12.50 each"), NONE);
    assert_eq!(found("<p>204 viewing, 13.50 each"), ["12.50 → 13.50"]);
    assert_eq!(found("<p>204 buying, 12.50 each"), ["viewing → buying"]);
    assert_eq!(found("<p>NaN viewing, 12.50 each"), ["7 → NaN"]);
}

#[test]
fn a_random_sentence_does_not_hide_the_price_in_it() {
    let tip = |words, price| format!("<p>{words} for {price}</p>");
    let (old, again) = (
        tip("Read the classics again", "9.99"),
        tip("Try the poems of spring", "9.99"),
    );
    assert_eq!(
        pages(&old, &again, &tip("Nothing beats a thriller", "9.99")),
        NONE
    );
    assert_eq!(
        pages(&old, &again, &tip("Nothing beats a thriller", "8.99")),
        ["9.99 → 8.99"]
    );
}

#[test]
fn noise_in_one_row_says_nothing_of_the_next() {
    let list = |first, second| format!("<ul><li>Stock {first}<li>Stock {second}</ul>");
    assert_eq!(pages(&list(5, 6), &list(7, 6), &list(9, 7)), ["6 → 7"]);
}

#[test]
fn a_shuffled_list_is_compared_without_its_order() {
    let list = |items: [&str; 3]| format!("<ul><li>{}</ul>", items.join("<li>"));
    let (old, again) = (
        list(["Dune 9.99", "Emma 5.00", "Kim 7.00"]),
        list(["Kim 7.00", "Dune 9.99", "Emma 5.00"]),
    );
    assert_eq!(
        pages(&old, &again, &list(["Emma 5.00", "Kim 7.00", "Dune 9.99"])),
        NONE
    );
    assert_eq!(
        pages(&old, &again, &list(["Emma 5.00", "Kim 7.00", "Dune 8.99"])),
        ["9.99 → 8.99"]
    );
}

#[test]
fn a_block_that_comes_and_goes_excuses_no_other() {
    let (plain, with_banner) = (
        "<p>Dune</p><p>9.99</p>",
        "<aside>Sale</aside><p>Dune</p><p>9.99</p>",
    );
    assert_eq!(
        pages(plain, with_banner, &with_banner.replace("Sale", "News")),
        NONE
    );
    assert_eq!(
        pages(with_banner, plain, &with_banner.replace("Sale", "News")),
        NONE
    );
    assert_eq!(pages(with_banner, plain, "<p>Dune</p>"), ["<p>9.99</p> → "]);
}

#[test]
fn a_value_that_was_equal_by_chance_is_known_from_other_pages() {
    let run = |visitors: [u32; 4]| {
        let pages = ["/", "/books", "/cart", "/help"].into_iter().zip(visitors);
        pages.fold(Run::new(), |run, (target, count)| {
            run.page("s", target, &format!("<footer>Online: {count}"))
        })
    };
    let (old, again) = (run([1, 4, 9, 3]), run([2, 7, 5, 3]));
    assert_eq!(with_noise(&old, &again, &run([6, 6, 6, 8])), NONE);
    assert_eq!(with_noise(&old, &again, &run([6, 6, 6, 800])), ["3 → 800"]);
}

#[test]
fn a_noisy_route_says_nothing_of_another() {
    let run = |quotes: [u32; 3], book| {
        let price = |amount| format!("<p>{amount}");
        let run = quotes.into_iter().fold(Run::new(), |run, quote| {
            run.page("s", "/quote", &price(quote))
        });
        run.page("s", "/book", &price(book))
    };
    assert_eq!(
        with_noise(
            &run([1, 50, 9], 12),
            &run([70, 2, 30], 12),
            &run([5, 6, 7], 13)
        ),
        ["12 → 13"]
    );
}

#[test]
fn a_uuid_that_both_expected_replays_share_is_an_id() {
    let link = |id| format!("<a href='/b/{id}'>Dune</a>");
    let [first, second, third] = [
        "3fa85f64-5717-4562-b3fc-2c963f66afa6",
        "c9bf9e57-1685-4c89-bafb-ff5af830be8a",
        "16fd2706-8baf-433b-82eb-8c7fada847da",
    ]
    .map(link);
    assert_eq!(pages(&first, &second, &third), NONE);
    assert_eq!(pages(&first, &first, &third).len(), 1);
}

#[test]
fn a_flaky_status_excuses_only_what_was_seen() {
    let run = |status: u16| Run::new().respond("s", "/", serde_json::json!({ "status": status }));
    assert_eq!(with_noise(&run(200), &run(503), &run(503)), NONE);
    assert_eq!(with_noise(&run(200), &run(503), &run(404)), ["200 → 404"]);
}

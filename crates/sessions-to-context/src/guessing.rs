//! Scanners that do not declare themselves, on sites that redirect whatever is asked for.

use foldhash::HashSet;

use crate::path::{is_asset, path_of};
use crate::view::{RequestView, SessionView};

/// A visitor may follow a stale link or two.
const FEWEST_MISSES: usize = 3;

/// A browser follows a redirect to a page that is served, at worst by way of a second one.
const HOPS_TO_A_PAGE: usize = 2;

pub(crate) fn has_moved(request: &RequestView) -> bool {
    matches!(request.status, Some(301 | 308))
}

/// Whether the session's permanent redirects lead nowhere, and so say no more than a 404.
pub(crate) fn follows_no_redirects(session: &SessionView) -> bool {
    if !session.requests.iter().any(has_moved) {
        return false;
    }
    let pages = |answered: fn(&RequestView) -> bool| {
        let requests = session.requests.iter().filter(|request| answered(request));
        let paths = requests.map(|request| path_of(&request.target));
        HashSet::from_iter(paths.filter(|path| !is_asset(path))).len()
    };
    let missed = pages(|request| has_moved(request) || request.status == Some(404));
    missed >= FEWEST_MISSES
        && missed
            > HOPS_TO_A_PAGE * pages(|request| matches!(request.status, Some(200..=299 | 304)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use suite_records::Reader;

    use crate::Rules;

    fn attributes(answers: &[(&str, u16)]) -> String {
        let requests = (answers.iter())
            .map(|(target, status)| json!({"method": "GET", "target": target, "status": status}));
        let session = json!({"type": "session", "id": "a", "requests": Vec::from_iter(requests)});
        let mut found = Vec::new();
        let read = Reader::new(session.to_string().as_bytes(), "test").for_each(|line| {
            found = Rules::default().attributes_of(&line)?;
            Ok(())
        });
        read.unwrap();
        found.join(" ").replace("GET ", "")
    }

    #[test]
    fn redirected_guesses_give_no_attribute() {
        let guesses = [("/.env", 301), ("/.git/config", 301), ("/1.php", 404)];
        assert_eq!(attributes(&guesses), "");
        let served = [("/", 200), ("/a.css", 200), ("/admin", 500)];
        assert_eq!(attributes(&[guesses, served].concat()), "/ /admin");
    }

    #[test]
    fn redirects_that_a_visitor_meets_stay() {
        assert_eq!(attributes(&[("/old", 301), ("/gone", 404)]), "/old");
        let moved = [("/a", 301), ("/b", 308), ("/c", 301)];
        let reached = [("/a/", 200), ("/b/", 304), ("/c/", 200)];
        assert_eq!(
            attributes(&[moved, reached].concat()),
            "/a /a/ /b /b/ /c /c/"
        );
    }
}

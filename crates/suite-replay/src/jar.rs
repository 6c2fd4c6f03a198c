//! One session's cookies.

use std::cmp::Reverse;

use cookie_store::{Cookie, CookieStore, RawCookie};
use url::Url;

/// As a browser does, the jar has a limit. Past it, only its cookies can change.
const MAX_COOKIES: usize = 180;

#[derive(Default)]
pub struct Jar(CookieStore);

impl Jar {
    /// All goes to one target, which may be plain HTTP under another name than the
    /// application believes. So neither `Domain` nor `Secure` may hold a cookie back.
    pub fn store(&mut self, url: &Url, headers: &[(String, String)]) {
        let lines = headers.iter().filter(|(name, _)| name == "set-cookie");
        for mut cookie in lines.filter_map(|(_, line)| RawCookie::parse(line).ok()) {
            let is_known = |known: &Cookie| known.name() == cookie.name();
            if self.0.iter_unexpired().count() >= MAX_COOKIES && !self.0.iter_any().any(is_known) {
                continue;
            }
            cookie.unset_domain();
            cookie.set_secure(false);
            // It fails for a cookie that has expired and was never there.
            let _ = self.0.insert_raw(&cookie, url);
        }
    }

    /// The `Cookie` header for a URL: longer paths first, then those `brought` that the jar lacks.
    pub fn header(&self, url: &Url, brought: &[(String, String)]) -> Option<String> {
        let mut stored = self.0.matches(url);
        stored.sort_by_key(|cookie| (Reverse(cookie.path.len()), cookie.name()));
        let own = stored.iter().map(|cookie| cookie.name_value());
        let never_set = |name: &str| self.0.iter_any().all(|cookie| cookie.name() != name);
        let others = brought
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .filter(|(name, _)| never_set(name));
        let pairs: Vec<String> = own
            .chain(others)
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        (!pairs.is_empty()).then(|| pairs.join("; "))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let named = self
            .0
            .iter_unexpired()
            .filter(|cookie| cookie.name().eq_ignore_ascii_case(name));
        named
            .max_by_key(|cookie| cookie.path.len())
            .map(|cookie| cookie.value_trimmed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_jar_takes_no_new_name_and_still_takes_a_new_value() {
        let (mut jar, url) = (Jar::default(), "http://127.0.0.1/".parse().unwrap());
        for value in ["old", "new"] {
            let line = |number| ("set-cookie".to_owned(), format!("c{number}={value}"));
            jar.store(&url, &Vec::from_iter((0..=MAX_COOKIES).map(line)));
        }
        assert_eq!((jar.get("c179"), jar.get("c180")), (Some("new"), None));
    }
}

//! The file that fills placeholders.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use suite_records::decode_text;
use suite_redaction::{Placeholder, SecretSort, Sensitivity, sensitivity, words};

const MAX_FILE_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Secrets(BTreeMap<String, String>);

pub fn read_text(path: &Path) -> Result<String> {
    let read = |file| io::read_to_string(decode_text(file).take(MAX_FILE_BYTES as u64 + 1));
    let shown = path.display();
    let text = File::open(path).and_then(read);
    let text = text.with_context(|| format!("cannot read {shown}"))?;
    ensure!(
        text.len() <= MAX_FILE_BYTES,
        "{shown} is longer than the limit of 16 MiB"
    );
    Ok(text)
}

impl Secrets {
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(&read_text(path)?).with_context(|| path.display().to_string())
    }

    /// No error quotes a line.
    fn parse(text: &str) -> Result<Self> {
        let mut secrets = BTreeMap::new();
        for (number, line) in (1..).zip(
            text.replace("\r\n", "\n")
                .split(['\n', '\r'])
                .map(str::trim),
        ) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let Some((name, value)) = line.split_once('=') else {
                bail!("line {number}: expected name=value");
            };
            let value = value.trim();
            let value = value
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'))
                .unwrap_or(value);
            if secrets
                .insert(normalized(name), value.to_owned())
                .is_some_and(|earlier| earlier != value)
            {
                bail!("line {number}: an earlier line gives this name another value");
            }
        }
        Ok(Self(secrets))
    }

    /// An account's own line comes first. `password` serves a password field of any name.
    pub fn get(&self, placeholder: &Placeholder) -> Option<&str> {
        let Placeholder { name, account, .. } = placeholder;
        let is_password =
            placeholder.is_password() || sensitivity(name) == Some(Sensitivity::Password);
        let names = [
            Some(name.as_str()),
            (is_password && !is_another_password(name))
                .then_some("password")
                .or_else(|| card_line(placeholder)),
        ];
        let own_lines = account.iter().flat_map(|account| {
            names
                .into_iter()
                .flatten()
                .map(move |name| format!("{name}:{account}"))
        });
        let mut lines = own_lines.chain(names.into_iter().flatten().map(str::to_owned));
        lines
            .find_map(|line| self.0.get(&normalized(&line)))
            .map(String::as_str)
    }

    /// Whether a secret that would be made up has a line. One that may be meant for logins does not count.
    pub fn has_own_line(&self, placeholder: &Placeholder) -> bool {
        let Placeholder { name, account, .. } = placeholder;
        let serves_logins = placeholder.is_password()
            && !is_another_password(name)
            && !name.contains(char::is_numeric);
        // Whatever its field is called, a password that is set must be the one that logs in.
        let sets_login = placeholder.is_password() && !is_another_password(name);
        let names = [Some(name.as_str()), sets_login.then_some("password")];
        let own = (account.iter()).flat_map(|account| {
            names
                .iter()
                .flatten()
                .map(move |name| format!("{name}:{account}"))
        });
        let mut lines = own
            .chain((!serves_logins).then(|| name.clone()))
            .chain(card_line(placeholder).map(str::to_owned));
        lines.any(|line| self.0.contains_key(&normalized(&line)))
    }

    /// Each value, with its name but not its account.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(name, value)| (name.split(':').next().unwrap_or(name), value.as_str()))
    }
}

/// A line `card_number` also serves `card_number_2`, since a payment service may accept no other.
fn card_line(placeholder: &Placeholder) -> Option<&str> {
    let (name, number) = placeholder.name.rsplit_once('_')?;
    (number.parse::<u32>().is_ok() && SecretSort::of(placeholder).is_data()).then_some(name)
}

fn is_another_password(name: &str) -> bool {
    words(name)
        .iter()
        .any(|word| word.starts_with("new") || word == "pin")
}

fn normalized(line_name: &str) -> String {
    let line_name = line_name.trim().to_lowercase();
    match line_name.split_once(':') {
        Some((name, account)) => format!("{}:{}", name.trim().replace('-', "_"), account.trim()),
        None => line_name.replace('-', "_"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_s_own_line_comes_before_the_bare_name() {
        let secrets =
            Secrets::parse("# ours\r\n\r\npassword = all\r\nPassword:ann=a=b\r\nX-Api-Key=\" k \"")
                .unwrap();
        let get = |text| secrets.get(&Placeholder::whole(text).unwrap());
        assert_eq!(get("{{secret:password:ann}}"), Some("a=b"));
        assert_eq!(get("{{secret:p:ann}}"), Some("a=b"));
        assert_eq!(get("{{secret:p:}}"), Some("all"));
        assert_eq!(get("{{secret:password:bob}}"), Some("all"));
        assert_eq!(get("{{secret:x_api_key}}"), Some(" k "));
        assert_eq!(get("{{secret:new_password:ann}}"), None);
    }

    #[test]
    fn a_bad_line_is_named_and_not_shown() {
        let error = Secrets::parse("a=1\nhunter2").err().unwrap();
        assert_eq!(error.to_string(), "line 2: expected name=value");
    }
}

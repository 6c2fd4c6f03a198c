//! The secrets that the files need, each as a variable.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use suite_redaction::{Placeholder, split_scheme};
use suite_replay::conduct::{Secrets, listed};

use super::syntax::word;

#[derive(Debug)]
struct Need {
    placeholder: Placeholder,
    /// `Bearer ` or the like, where the files say it themselves.
    scheme: String,
}

/// By the variable's name.
#[derive(Debug, Default)]
pub struct Needed(BTreeMap<String, Need>);

impl Needed {
    /// Gives the variable, whose name is the same in every file and every export.
    pub fn add(&mut self, placeholder: &Placeholder, scheme: &str) -> String {
        let name = variable_name(placeholder);
        self.0.entry(name.clone()).or_insert_with(|| Need {
            placeholder: placeholder.clone(),
            scheme: scheme.to_owned(),
        });
        name
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// The text of a file for Hurl's `--secrets-file`. No error shows a value.
    pub fn file(&self, secrets: &Secrets) -> Result<String> {
        let (mut text, mut missing) = (String::new(), Vec::new());
        for (name, need) in &self.0 {
            let Some(value) = secrets.get(&need.placeholder) else {
                let Placeholder { name, account, .. } = &need.placeholder;
                missing.push(match account.as_deref() {
                    None | Some("") => name.clone(),
                    Some(account) => format!("{name} (for {account})"),
                });
                continue;
            };
            ensure!(
                value.trim_end() == value,
                "the secret {} ends in a space, which Hurl would drop from a file",
                need.placeholder.name
            );
            let value = match value.strip_prefix(&need.scheme) {
                Some(rest) => rest,
                None => split_scheme(value).1,
            };
            text.extend([name, "=", value, "\n"]);
        }
        ensure!(
            missing.is_empty(),
            "no file was changed, since --secrets has no line for {}",
            listed(missing)
        );
        Ok(text)
    }
}

/// `api_key`, or `password-ann`. An account that is not a plain word ends in a hash of itself.
fn variable_name(placeholder: &Placeholder) -> String {
    let mut name = word(&placeholder.name);
    // Captured variables end in a number after an underscore.
    let is_taken = name.is_empty()
        || name == "target"
        || name.trim_end_matches(char::is_numeric).ends_with('_');
    if is_taken || !placeholder.name.is_ascii() {
        name += &format!("_x{}", short_hash(&placeholder.name));
    }
    match placeholder.account.as_deref() {
        None | Some("") => name,
        Some(account) if word(account) == account => format!("{name}-{account}"),
        Some(account) => format!("{name}-{}-{}", word(account), short_hash(account)),
    }
}

fn short_hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..6].to_owned()
}

pub fn write_private(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let mut draft = suite_cli::draft(path)?;
        draft.set_permissions(Permissions::from_mode(0o600))?;
        draft.write_all(text.as_bytes())?;
        draft.commit()
    };
    let is_special = path.metadata().is_ok_and(|found| !found.is_file());
    match is_special {
        true => std::fs::write(path, text),
        false => write(),
    }
    .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scheme_is_not_sent_twice() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "a=SSWS k\nb=bearer k\nc=Token of love\n").unwrap();
        let mut needed = Needed::default();
        for (name, scheme) in [("a", "SSWS "), ("b", "Bearer "), ("c", "")] {
            needed.add(
                &Placeholder::new(suite_redaction::Role::Secret, name),
                scheme,
            );
        }
        let text = needed.file(&Secrets::open(file.path()).unwrap()).unwrap();
        assert_eq!(text, "a=k\nb=k\nc=Token of love\n");
    }

    #[test]
    fn different_secrets_get_different_variables() {
        let name = |text| variable_name(&Placeholder::whole(text).unwrap());
        assert_eq!(name("{{secret:X-Api-Key}}"), "x_api_key");
        assert_eq!(name("{{secret:user[password]:ann}}"), "user_password-ann");
        assert_ne!(name("{{secret:p:a.b@c.d}}"), name("{{secret:p:a_b@c.d}}"));
        assert!(name("{{secret:target}}").starts_with("target_x"));
        assert!(name("{{secret:pin_1}}").starts_with("pin_1_x"));
    }
}

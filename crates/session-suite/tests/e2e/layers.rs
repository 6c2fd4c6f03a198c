//! The table of crates in `docs/design.md` is the workspace's.

use serde_json::Value;

use crate::shell::Shell;

#[test]
fn a_crate_depends_only_on_those_after_it() {
    let shell = Shell::new();
    let table = shell
        .ok("sed -n '/^| Layer/,/^$/p' $TESTDATA/../docs/design.md")
        .stdout;
    let listed: Vec<_> = table.split('`').skip(1).step_by(2).collect();
    let place = |name: &Value| {
        let place = listed.iter().position(|listed| name == listed);
        place.unwrap_or_else(|| panic!("{name} is not in the table"))
    };

    let mut cargo = std::process::Command::new(env!("CARGO"));
    let metadata = cargo
        .args(["metadata", "--no-deps", "--format-version", "1"])
        .output();
    let metadata: Value = serde_json::from_slice(&metadata.unwrap().stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap().iter();
    let installed: Vec<_> = packages
        .filter(|package| package["publish"].is_null())
        .collect();
    assert_eq!(installed.len(), listed.len());
    for package in installed {
        let needs = package["dependencies"].as_array().unwrap().iter();
        for need in needs.filter(|need| need["path"].is_string() && need["kind"].is_null()) {
            let [user, used] = [&package["name"], &need["name"]];
            assert!(place(user) < place(used), "{user} depends on {used}");
        }
    }
}

//! The built-in state: folders.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use walkdir::WalkDir;

use crate::{Scratch, assert_refused};

fn all_paths(root: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    walk.map(|found| found.unwrap().into_path()).collect()
}

/// All that an application could see of a folder.
fn describe(root: &Path) -> Vec<String> {
    let describe_one = |path: PathBuf| {
        let found = fs::symlink_metadata(&path).unwrap();
        let content = found.is_file().then(|| fs::read(&path).unwrap());
        let (mode, time, target) = (found.mode(), found.modified(), fs::read_link(&path).ok());
        format!("{path:?} {mode:o} {time:?} {target:?} {content:?}")
    };
    all_paths(root).into_iter().map(describe_one).collect()
}

/// Few names, so that a name is a file in one state and a folder or a link in the next.
fn change_something(root: &Path, random: &mut ChaCha8Rng) {
    let mut folders = all_paths(root);
    folders.retain(|path| path.is_dir() && !path.is_symlink());
    let name = ["a", "b", "50%41 é\n"].choose(random).unwrap();
    let path = folders.choose(random).unwrap().join(name);
    let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    match random.random_range(0..6) {
        0 => {}
        1 => symlink(["a", "..", "missing"].choose(random).unwrap(), path).unwrap(),
        2 | 3 => fs::create_dir(path).unwrap(),
        _ => {
            fs::write(&path, [random.random_range(0..3u8)]).unwrap();
            let file = File::open(path).unwrap();
            let time = Duration::new(random.random_range(1..3), 123_456_000);
            file.set_modified(UNIX_EPOCH + time).unwrap();
            let mode = *[0o444, 0o600, 0o755].choose(random).unwrap();
            file.set_permissions(Permissions::from_mode(mode)).unwrap();
        }
    }
}

#[test]
fn any_state_comes_back_exactly_from_any_other() {
    for seed in 0..20 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let scratch = Scratch::new();
        let data = scratch.path("data");
        let saving = scratch.with_folder("--save-state");
        let mut states = Vec::new();
        for occurrence in 0..8 {
            (0..6).for_each(|_| change_something(&data, &mut random));
            saving.before_session("twin", occurrence).unwrap();
            states.push((occurrence, describe(&data)));
        }
        states.shuffle(&mut random);
        let restoring = scratch.with_folder("--restore-state");
        for (occurrence, expected) in states {
            restoring.before_session("twin", occurrence).unwrap();
            assert_eq!(describe(&data), expected, "seed {seed}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_need_not_be_utf8() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    let path = scratch.path("data").join(OsStr::from_bytes(b"caf\xe9"));
    fs::write(&path, "kept").unwrap();
    scratch.save("a");
    fs::remove_dir_all(scratch.path("data")).unwrap();
    scratch.restore("a").unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "kept");
}

#[test]
fn equal_files_are_stored_once_and_privately() {
    let scratch = Scratch::new();
    let large = "x".repeat(100_000);
    for id in ["a", "b", "c"] {
        scratch.write(&format!("data/{id}"), &large);
        scratch.save(id);
    }
    let store = scratch.path("store");
    let files = all_paths(&store).into_iter().filter(|path| path.is_file());
    let bytes: u64 = files.map(|path| path.metadata().unwrap().len()).sum();
    assert!((100_000..110_000).contains(&bytes), "{bytes}");
    assert_eq!(store.metadata().unwrap().mode() & 0o077, 0);
}

#[test]
fn a_fixed_state_is_saved_once_and_serves_later_runs() {
    let scratch = Scratch::new();
    scratch.write("data/page", "fresh");
    for summary in ["a new fixed state was saved", "states restored"] {
        let state = scratch.with_folder("--fixed-state");
        for id in ["a", "b"] {
            state.before_session(id, 0).unwrap();
            assert_eq!(scratch.read("data/page"), "fresh");
            scratch.write("data/page", "dirty");
        }
        assert!(state.summary().unwrap().starts_with(summary));
    }
}

#[test]
fn files_outside_the_folder_are_not_reached_through_links() {
    let scratch = Scratch::new();
    for name in ["data/folder/file", "data/soft", "data/hard"] {
        scratch.write(name, "inside");
    }
    scratch.save("a");
    scratch.write("outside/file", "outside");
    fs::remove_dir_all(scratch.path("data")).unwrap();
    fs::create_dir(scratch.path("data")).unwrap();
    symlink("../outside", scratch.path("data/folder")).unwrap();
    symlink("../outside", scratch.path("data/new")).unwrap();
    symlink("../outside/file", scratch.path("data/soft")).unwrap();
    fs::hard_link(scratch.path("outside/file"), scratch.path("data/hard")).unwrap();

    scratch.restore("a").unwrap();
    assert_eq!(scratch.read("outside/file"), "outside");
    for name in ["data/folder/file", "data/soft", "data/hard"] {
        assert_eq!(scratch.read(name), "inside");
    }
}

#[test]
fn a_running_server_keeps_its_socket_and_sees_the_restored_file() {
    let scratch = Scratch::new();
    scratch.write("data/file", "old");
    let _socket = UnixListener::bind(scratch.path("data/socket")).unwrap();
    scratch.save("a");
    scratch.write("data/file", "newer");
    let mut held_open = File::open(scratch.path("data/file")).unwrap();

    scratch.restore("a").unwrap();
    let mut seen = String::new();
    held_open.read_to_string(&mut seen).unwrap();
    assert_eq!(seen, "old");
    assert!(scratch.path("data/socket").exists());
}

#[test]
fn a_change_that_keeps_size_and_time_is_seen_in_an_old_file() {
    let scratch = Scratch::new();
    scratch.write("data/file", "old");
    let path = scratch.path("data/file");
    let time = path.metadata().unwrap().modified().unwrap();
    // Long enough for its digest to be remembered.
    std::thread::sleep(Duration::from_secs(3));
    let state = scratch.with_folder("--fixed-state");
    state.before_session("a", 0).unwrap();
    scratch.write("data/file", "new");
    File::open(&path).unwrap().set_modified(time).unwrap();

    state.before_session("b", 0).unwrap();
    assert_eq!(scratch.read("data/file"), "old");
}

#[test]
fn a_damaged_copy_is_not_restored() {
    let scratch = Scratch::new();
    scratch.write("data/file", "saved");
    scratch.save("a");
    scratch.write("data/file", "present");
    scratch.write("data/added", "since");
    let is_copy = |path: &PathBuf| fs::read(path).is_ok_and(|bytes| bytes == b"saved");
    let copy = all_paths(&scratch.path("store")).into_iter().find(is_copy);
    fs::write(copy.unwrap(), "sav").unwrap();

    assert_refused(scratch.restore("a"), "is damaged");
    assert_eq!(scratch.read("data/file"), "present");
    assert_eq!(scratch.read("data/added"), "since");
}

#[test]
fn folders_nested_past_the_limit_are_refused() {
    let scratch = Scratch::new();
    scratch.write(&format!("data/{}file", "d/".repeat(199)), "");
    scratch.save("a");
    scratch.restore("a").unwrap();
    scratch.write(&format!("data/{}file", "d/".repeat(200)), "");
    let saving = scratch.with_folder("--save-state");
    assert_refused(saving.before_session("b", 0), "nested deeper than 200");
}

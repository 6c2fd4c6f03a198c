/// One spelling for a source file's path: forward slashes, and no `.` or needless `..`.
pub fn normalize_path(path: &str) -> String {
    let path = path.trim();
    let path = path.strip_prefix("file://").unwrap_or(path);
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with(['/', '\\']) {
        "/"
    } else {
        ""
    };
    format!("{root}{}", parts.join("/"))
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_path_meet() {
        for path in ["./src/a.js", "src\\a.js", "src//a.js", "lib/../src/a.js "] {
            assert_eq!(normalize_path(path), "src/a.js");
        }
        assert_eq!(normalize_path("file:///app/a.js"), "/app/a.js");
        assert_eq!(normalize_path("../../a.js"), "../../a.js");
    }
}

//! `res://` paths as text. Nothing here touches the disk.

pub fn is_addon(path: &str) -> bool {
    path.starts_with("res://addons/")
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The full form of a `path` that is written in the file `from`, and may be relative to it.
pub fn absolute_path(from: &str, path: &str) -> String {
    if path.contains("://") {
        return path.to_owned();
    }
    let mut parts: Vec<&str> = from.trim_start_matches("res://").split('/').collect();
    parts.pop();
    for part in path.split('/') {
        if part == ".." {
            parts.pop();
        } else if part != "." {
            parts.push(part);
        }
    }
    format!("res://{}", parts.join("/"))
}

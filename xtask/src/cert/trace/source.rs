//! The functions and markers of a Rust file. It goes by lines, which rustfmt keeps regular, and so
//! also sees what is inside a macro or behind another target's `cfg`.

/// The folders of the core and the strict library.
pub const SCOPE: [&str; 3] = ["core/src/", "ffi/src/", "ffi/strict/src/"];

#[derive(Debug, Default)]
pub struct File {
    /// From the root of the checkout.
    pub path: String,
    pub text: String,
    /// What the marker of the whole file names.
    pub serves: Vec<String>,
    pub functions: Vec<Function>,
    /// The lines of markers that are malformed, or stand on no function.
    pub stray_markers: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub line: usize,
    pub is_public: bool,
    /// Whether it has a symbol that an application can call.
    pub is_exported: bool,
    pub is_test: bool,
    pub serves: Vec<String>,
}

impl File {
    pub fn read(path: String, text: String) -> Self {
        let mut file = Self { path, ..Self::default() };
        // What the comments and attributes so far say of the next item.
        let (mut next, mut marker_line) = (Function::default(), None);
        let mut is_in_attribute = false;
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if line.starts_with("//") {
                if let Some(ids) = marker(line, "//!", "file") {
                    file.serves.extend(ids);
                } else if let Some(ids) = marker(line, "///", "function") {
                    next.serves.extend(ids);
                    marker_line = Some(number);
                } else if line.contains(MARKER) {
                    file.stray_markers.push(number);
                }
            } else if line.starts_with("#[") || is_in_attribute {
                is_in_attribute = !line.ends_with(']');
                next.is_test |= line == "#[test]";
                next.is_exported |= line.contains("no_mangle") || line.contains("export_name");
            } else {
                let (next, marker_line) = (std::mem::take(&mut next), marker_line.take());
                let Some(name) = function_name(line) else {
                    file.stray_markers.extend(marker_line);
                    continue;
                };
                let is_public = line.starts_with("pub");
                // A macro gives NVTX's entry points their symbols.
                let is_entry_point = is_public && line.contains(&format!("extern \"C\" fn {name}"));
                let is_exported = next.is_exported || is_entry_point;
                let function = Function { name, line: number, is_public, is_exported, ..next };
                file.functions.push(function);
            }
        }
        Self { text, ..file }
    }

    pub fn is_in_scope(&self) -> bool {
        SCOPE.iter().any(|folder| self.path.starts_with(folder))
    }
}

const MARKER: &str = "@relation";

fn marker(line: &str, comment: &str, scope: &str) -> Option<Vec<String>> {
    let inside = line.strip_prefix(&format!("{comment} {MARKER}("))?;
    let ids = inside.strip_suffix(&format!(", scope={scope})"))?;
    Some(ids.split(", ").map(String::from).collect())
}

fn function_name(line: &str) -> Option<String> {
    let (before, after) = line.split_once("fn ")?;
    let is_qualifier = |word: &str| {
        word.starts_with("pub")
            || word.starts_with('"')
            || word.ends_with(')')
            || ["const", "async", "unsafe", "safe", "extern"].contains(&word)
    };
    let name = after.split(['(', '<']).next()?;
    before.split_whitespace().all(is_qualifier).then(|| name.into())
}

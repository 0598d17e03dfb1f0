//! The functions and markers of a Rust file. It goes by lines, which rustfmt keeps regular, and so
//! also sees what is inside a macro or behind another target's `cfg`.

/// The folders of the core and the strict library.
pub const SCOPE: [&str; 3] = ["core/src/", "ffi/src/", "ffi/strict/src/"];

#[derive(Debug, Default)]
pub struct File {
    /// From the root of the checkout.
    pub path: String,
    pub text: String,
    pub functions: Vec<Function>,
    /// The lines of markers that are malformed, or stand on no function.
    pub stray_markers: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub line: usize,
    /// That of its closing brace, or `None` for a declaration.
    pub last_line: Option<usize>,
    pub is_public: bool,
    /// Whether it has a symbol that an application can call.
    pub is_exported: bool,
    pub is_test: bool,
    /// The compiler may call such a method where no line names it.
    pub is_of_trait: bool,
    pub serves: Vec<String>,
}

impl File {
    pub fn read(path: String, text: String) -> Self {
        let mut file = Self { path, ..Self::default() };
        // What the comments and attributes so far say of the next item.
        let (mut next, mut marker_line) = (Function::default(), None);
        let mut is_in_attribute = false;
        let lines = Vec::from_iter(text.lines());
        for (line, number) in lines.iter().map(|line| line.trim()).zip(1..) {
            if line.starts_with("//") {
                if let Some(ids) = marker(line) {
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
                file.functions.push(Function {
                    name,
                    line: number,
                    last_line: last_line(&lines, number),
                    is_public,
                    is_exported,
                    is_of_trait: is_of_trait(&lines[..number]),
                    ..next
                });
            }
        }
        Self { text, ..file }
    }

    pub fn is_in_scope(&self) -> bool {
        SCOPE.iter().any(|folder| self.path.starts_with(folder))
    }

    /// The line at which its unit tests begin, or one past its end.
    pub fn end_of_code(&self) -> usize {
        1 + self.text.lines().take_while(|line| *line != "mod tests {").count()
    }

    /// The innermost function that has this line.
    pub fn function_at(&self, line: usize) -> Option<&Function> {
        self.functions.iter().rfind(|it| it.line <= line && Some(line) <= it.last_line)
    }
}

const MARKER: &str = "@relation";

/// One for a whole file is malformed, because it would vouch for any function that is added later.
fn marker(line: &str) -> Option<Vec<String>> {
    let ids = line.strip_prefix(&format!("/// {MARKER}("))?.strip_suffix(", scope=function)")?;
    Some(ids.split(", ").map(String::from).collect())
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn last_line(lines: &[&str], first: usize) -> Option<usize> {
    let own = indent(lines[first - 1]);
    let mut rest = lines[first - 1..].iter().zip(first..);
    let (last, number) =
        rest.find(|(line, _)| indent(line) == own && line.ends_with(['}', ';']))?;
    last.ends_with('}').then_some(number)
}

/// For the lines up to a function's first.
fn is_of_trait(lines: &[&str]) -> bool {
    let own = lines.last().map_or(0, |line| indent(line));
    let around = lines.iter().rfind(|line| !line.is_empty() && indent(line) < own);
    around.is_some_and(|line| line.contains("impl") && line.contains(" for "))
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

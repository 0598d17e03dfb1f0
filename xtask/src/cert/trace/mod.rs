//! The requirements, and the code and tests whose markers name them.

pub mod evidence;
pub mod functions;
pub mod gate;
pub mod links;
pub mod results;
pub mod sdoc;
pub mod source;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use functions::Outside;
use results::TestName;
use sdoc::{Kind, Node};
use source::{File, Function};

pub struct Trace {
    pub nodes: Vec<Node>,
    /// Every Rust file that is in scope or has a marker.
    pub files: Vec<File>,
    pub outside: Vec<Outside>,
    /// The folders that hold a `main.rs`.
    programs: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a File,
    pub function: &'a Function,
}

impl Trace {
    pub fn read(root: &Path) -> Result<Self> {
        let mut trace = Self { nodes: vec![], files: vec![], outside: vec![], programs: vec![] };
        for path in sources_below(root)? {
            let name = path.strip_prefix(root)?.to_string_lossy().into_owned();
            trace.programs.extend(name.strip_suffix("main.rs").map(String::from));
            if name.starts_with("cert/") && name.ends_with(".sdoc") {
                trace.nodes.extend(sdoc::read(&fs::read_to_string(path)?).context(name)?);
            } else if name == functions::OUTSIDE {
                trace.outside = functions::read(&fs::read_to_string(path)?).context(name)?;
            } else if name.ends_with(".rs") {
                let file = File::read(name, fs::read_to_string(path)?);
                let is_marked = file.functions.iter().any(|it| !it.serves.is_empty())
                    || !file.stray_markers.is_empty();
                trace.files.extend((is_marked || file.is_in_scope()).then_some(file));
            }
        }
        Ok(trace)
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id() == id)
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(move |node| node.kind == kind)
    }

    /// Those of its parents that are of this kind.
    pub fn parents<'a>(&'a self, node: &'a Node, kind: Kind) -> impl Iterator<Item = &'a Node> {
        self.all(kind).filter(|it| node.parents.iter().any(|id| id == it.id()))
    }

    pub fn scope(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| file.is_in_scope())
    }

    /// Each marker's place, once for each id that it names.
    pub fn markers(&self) -> impl Iterator<Item = (&str, Place<'_>)> {
        self.files.iter().flat_map(|file| {
            file.functions.iter().flat_map(move |function| {
                function.serves.iter().map(move |id| (&**id, Place { file, function }))
            })
        })
    }

    pub fn code_of(&self, id: &str) -> Vec<Place<'_>> {
        let marked = self.markers().filter(|(named, _)| *named == id).map(|(_, place)| place);
        marked.filter(|place| place.file.is_in_scope() && !place.function.is_test).collect()
    }

    pub fn tests_of(&self, id: &str) -> Vec<(Place<'_>, TestName)> {
        let marked = self.markers().filter(|(named, _)| *named == id);
        marked.filter_map(|(_, place)| Some((place, self.test_name(place)?))).collect()
    }

    /// A test program is a folder with a `main.rs`, or else a single file.
    pub fn test_name(&self, place: Place<'_>) -> Option<TestName> {
        let test = Some(place.function).filter(|it| it.is_test)?;
        let file = place.file.path.strip_suffix(".rs")?;
        let folder = self.programs.iter().filter(|folder| file.starts_with(*folder)).max();
        let (program, inside) = folder.map_or((file, ""), |it| (it, &file[it.len()..]));
        let modules = inside.split('/').filter(|name| !["", "main", "mod"].contains(name));
        Some(TestName {
            program: program.trim_end_matches('/').rsplit('/').next()?.into(),
            path: Vec::from_iter(modules.chain([&*test.name])).join("::"),
        })
    }
}

/// Sorted, and without what is built or hidden.
pub fn sources_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.file_type()?.is_dir() {
            found.push(entry.path());
        } else if !name.starts_with('.') && name != "target" {
            found.extend(sources_below(&entry.path())?);
        }
    }
    found.sort();
    Ok(found)
}

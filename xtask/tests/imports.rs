//! Imports run one way in the crates that ship on the target.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

/// The paths of a `use` tree, such as `a::{b, c::d}`, one by one.
fn paths(tree: &str) -> Vec<Vec<String>> {
    let (mut all, mut path, mut open) = (vec![], vec![], vec![0]);
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let text = piece.trim_end_matches(['{', '}', ',']);
        path.extend(text.split("::").flat_map(|it| it.split_whitespace().next()).map(String::from));
        if piece.ends_with('{') {
            open.push(path.len());
            continue;
        }
        all.extend((!text.trim().is_empty()).then(|| path.clone()));
        open.truncate(open.len() - usize::from(piece.ends_with('}')));
        path.truncate(open[open.len() - 1]);
    }
    all
}

/// The modules that are in a cycle or lead to one. A name that is only passed on counts as its own module's.
fn tangled(sources: &BTreeMap<String, String>) -> Vec<String> {
    let uses = |module: &str, start: &str| {
        let trees = sources[module].split(start).skip(1).flat_map(|it| it.split(';').next());
        Vec::from_iter(trees.flat_map(paths))
    };
    let follow = |mut module: String, path: &[String]| {
        for part in path {
            module = match part.as_str() {
                "crate" => String::new(),
                "super" => module.rsplit_once('/').unwrap().0.into(),
                _ if sources.contains_key(&format!("{module}/{part}")) => {
                    format!("{module}/{part}")
                }
                _ => break,
            };
        }
        module
    };
    let source_of = |module: &String, path: Vec<String>| {
        let found = follow(module.clone(), &path);
        let passed_on = [uses(&found, "\npub use "), uses(&found, "\npub(crate) use ")].concat();
        let inner = passed_on.into_iter().find(|it| it.last() == path.last());
        inner.map_or(found.clone(), |inner| follow(found, &inner))
    };
    let imports = |it| {
        BTreeSet::from_iter(uses(it, "\nuse ").into_iter().map(|path| source_of(&it.into(), path)))
    };
    let mut left = BTreeMap::from_iter(sources.keys().map(|it| (it.clone(), imports(it))));
    while let Some((leaf, _)) =
        left.iter().find(|(it, to)| to.iter().all(|to| to == *it || !left.contains_key(to)))
    {
        left.remove(&leaf.clone());
    }
    left.into_keys().collect()
}

#[test]
fn no_files_import_each_other_in_a_circle_and_a_planted_one_is_found() {
    for (folder, planted) in [("core", "collect::Collector"), ("ffi", "run"), ("starter", "exit")] {
        let files = xtask::checkout_files(&format!("{folder}/src")).unwrap().into_iter();
        let mut sources = BTreeMap::from_iter(files.map(|file| {
            let module = file.split_once("/src").unwrap().1.trim_end_matches(".rs");
            let module = module.trim_end_matches("/mod").trim_end_matches("/lib");
            (module.to_owned(), fs::read_to_string(xtask::root().join(&file)).unwrap())
        }));
        assert_eq!(tangled(&sources), [""; 0], "{folder}");
        let low =
            ["/limits", "/state", "/message"].into_iter().find(|it| sources.contains_key(*it));
        *sources.get_mut(low.unwrap()).unwrap() += &format!("\nuse crate::{{{planted}}};");
        assert!(tangled(&sources).contains(&low.unwrap().into()), "{folder}");
    }
}

//! What `rangekeeper check` says of prebuilt code.

use rangekeeper_tests::{Build, Launch, Library, check::*, prebuilt::*};

#[test]
fn check_lists_prebuilt_libraries_and_gives_the_variable_that_reaches_them() {
    let (left, right) = (version_3("left").output(), version_2("right", &forwarder()).output());
    for library in [Library::SelfStarting, Library::None] {
        let build = Build::new("linking/two_libraries.c").library(library);
        let program = build.args([&left, &right]).output();
        let is_relinked = library != Library::None;
        let checked = check(&program, &[]);
        let needs = [checked.first(), checked.module(&left), checked.module(&right)];
        assert_eq!(needs.map(|it| it.needs_injection), [!is_relinked, true, !is_relinked]);

        let table = command(&program).run().stdout;
        let advice = table.split_once("Prebuilt, with annotations: ").expect(&table).1;
        assert!(advice.contains(left.to_str().unwrap()), "{table}");
        assert_eq!(advice.contains(right.to_str().unwrap()), !is_relinked, "{table}");
        assert!(advice.contains(&format!("{VARIABLE}=")), "{table}");

        let checked = check(&program, &["--injected"]);
        assert!(checked.passed, "{checked:#?}");
        let holder = if is_relinked { program.clone() } else { shared_runtime() };
        assert!(holder.ends_with(checked.module(&left).library_in.as_ref().unwrap()));
        let ranges = recorded_ranges(injected(Launch::new(&program)));
        assert!(["main", "left", "right"].iter().all(|it| ranges.contains(&it.to_string())));
    }
}

#[test]
fn check_does_not_offer_the_variable_where_it_is_no_way() {
    let stub = shared_library("check/stub.c");
    let (with_stub, with_headers) = (version_2("left", &stub), version_3("left"));
    for (left, library) in [(with_stub, Library::None), (with_headers, Library::Strict)] {
        let program = Build::new("check/caller.c").library(library).args([left.output()]).output();
        let checked = check(&program, &["--injected"]);
        let left = checked.module(left.output());
        assert_eq!((left.verdict.as_str(), left.needs_injection), (NOT_RECORDED, false));
        assert!(!command(&program).run().stdout.contains(VARIABLE));
    }
}

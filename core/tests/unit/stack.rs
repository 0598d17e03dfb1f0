//! A domain whose pushes have been leaked for a very long time.

use super::*;

#[test]
fn its_level_stops_short_of_what_would_look_like_an_error() {
    let top = Top {
        depth: Cell::new(i32::MAX as u32 - 1),
        newest: Cell::new(Link::FIRST),
        scopes: Cell::new(0),
        closed_limits: Cell::new(0),
    };
    assert_eq!([(); 3].map(|()| top.deepen()), [i32::MAX - 1, i32::MAX, i32::MAX]);
}

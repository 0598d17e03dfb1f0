//! The registry compares two layouts only if their hashes collide.

use super::*;

fn with_fields(offsets: &[u16]) -> Layout {
    let mut layout = Layout::EMPTY;
    offsets.iter().for_each(|&offset| layout.add_field(Field { offset, ..Field::of(None) }));
    layout
}

#[test]
fn layouts_are_equal_only_with_all_the_same_fields() {
    let others: [&[u16]; 4] = [&[0, 8], &[0, 4], &[0], &[0, 8, 16]];
    assert_eq!(
        others.map(|it| with_fields(it) == with_fields(&[0, 8])),
        [true, false, false, false]
    );
}

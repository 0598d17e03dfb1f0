//! The search of an ELF segment for a note.

use super::*;

#[test]
fn it_looks_at_the_first_256_notes_and_no_further() {
    let wanted = [[4_u32, 4, 3].map(u32::to_ne_bytes).as_flattened(), b"GNU\0", b"body"].concat();
    let is_found_after = |empty_notes| {
        let notes = [[0; 12].repeat(empty_notes), wanted.clone()].concat();
        find_note(&notes, b"GNU\0", 3) == Some(b"body")
    };
    assert_eq!([255, 256].map(is_found_after), [true, false]);
}

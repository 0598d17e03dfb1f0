//! The ids of registered strings.

use super::*;

#[test]
fn an_id_that_another_thread_is_half_way_through_displacing_is_none() {
    let ids = Box::new(RegisteredIds::new());
    for number in 1000..1200 {
        let [own, other] = [number, number + 1].map(|it| Id::new(it.to_string().as_bytes()));
        ids.add(5, &own);
        assert_eq!(ids.get(5), own);
        ids.0.get(place(5)).unwrap().id.store(&other);
        assert_eq!(ids.get(5), Id::NONE);
    }
}

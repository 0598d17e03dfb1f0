//! The places of the inbox, and of a GPU's event pairs.

use rangekeeper_models::sync::places::Places;
use rangekeeper_stand_ins::{Plain, model, race};

struct Letters {
    places: Places<1>,
    contents: [Plain<u32>; 2],
}

impl Letters {
    const fn new() -> Self {
        Self { places: Places::new(), contents: [const { Plain::new() }; _] }
    }

    fn post(&self, content: u32) {
        let place = self.places.take(1).unwrap();
        self.contents[place].set(content);
        self.places.send_off(place);
    }

    fn collect(&self) -> Vec<u32> {
        let (mut taken, mut from) = (vec![], 0);
        while let Some(place) = self.places.next_sent(from) {
            taken.push(self.contents[place].get());
            self.places.free(place);
            from = place + 1;
        }
        taken
    }
}

#[test]
fn two_threads_get_a_place_each() {
    model(None, || {
        let letters = Letters::new();
        race(|| letters.post(1), || letters.post(2));
        assert!(matches!(letters.collect()[..], [1, 2] | [2, 1]));
    });
}

#[test]
fn a_place_is_refilled_only_behind_the_reader_and_each_is_read_whole_and_once() {
    model(None, || {
        let letters = Letters::new();
        letters.post(1);
        let ((), mut taken) = race(|| letters.post(2), || letters.collect());
        taken.extend(letters.collect());
        assert_eq!(taken, [1, 2]);
    });
}

/// @relation(TIME-3, FM-5, scope=function)
#[test]
fn a_thread_that_is_stopped_in_its_place_hides_no_other() {
    model(None, || {
        let letters = Letters::new();
        let post_and_collect = || {
            letters.post(2);
            letters.collect()
        };
        assert!(race(|| letters.post(1), post_and_collect).1.contains(&2));
    });
}

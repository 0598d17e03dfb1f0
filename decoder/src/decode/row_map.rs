//! Something for each row of a run, in the order of their ids.

#[derive(Clone, Default)]
pub struct RowMap<T> {
    /// Each id, and its place in `rows`.
    places: Vec<(u16, u16)>,
    rows: Vec<T>,
    /// The entry of `places` that was used last. A window has each row's records together.
    last: usize,
}

impl<T: Default> RowMap<T> {
    pub fn get(&self, id: u16) -> Option<&T> {
        self.find(id).ok().map(|at| &self.rows[usize::from(self.places[at].1)])
    }

    pub fn iter(&self) -> impl Iterator<Item = (u16, &T)> {
        self.places.iter().map(|&(id, place)| (id, &self.rows[usize::from(place)]))
    }

    pub(super) fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn entry(&mut self, id: u16) -> &mut T {
        let is_at = |at: &usize| self.places.get(*at).is_some_and(|place| place.0 == id);
        let near = [self.last, self.last + 1].into_iter().find(is_at);
        self.last = near.map_or_else(|| self.find(id), Ok).unwrap_or_else(|at| {
            self.places.insert(at, (id, self.rows.len() as u16));
            self.rows.push(T::default());
            at
        });
        &mut self.rows[usize::from(self.places[self.last].1)]
    }

    fn find(&self, id: u16) -> Result<usize, usize> {
        self.places.binary_search_by_key(&id, |place| place.0)
    }
}

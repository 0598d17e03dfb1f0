//! Which ranges each id passes through, one after the other.

use super::sightings::Track;

const FEWEST_IDS: usize = 12;
/// An id goes on to the next range within this time.
const LONGEST_WAIT_NS: f64 = 2e9;

/// The longest sequence in which each follows the one before.
pub fn longest(tracks: &[Track]) -> Vec<&Track> {
    let places = 0..tracks.len();
    let pairs = places.clone().flat_map(|a| places.clone().map(move |b| (a, b)));
    let links = Vec::from_iter(pairs.filter(|&(a, b)| a != b && follows(&tracks[a], &tracks[b])));
    let mut ending_in = Vec::from_iter(places.clone().map(|place| vec![place]));
    for &(a, b) in places.flat_map(|_| &links) {
        if ending_in[a].len() >= ending_in[b].len() && !ending_in[a].contains(&b) {
            ending_in[b] = [&ending_in[a][..], &[b]].concat();
        }
    }
    let longest = ending_in.into_iter().max_by_key(Vec::len).unwrap_or_default();
    longest.into_iter().map(|place| &tracks[place]).collect()
}

/// Whether nearly all ids begin in `next` soon after they have ended in `first`, while the two keep pace.
fn follows(first: &Track, next: &Track) -> bool {
    let counts_up = first.seen.is_sorted_by_key(|it| it.start_ns);
    let shortest_ns = first.seen.iter().map(|it| it.duration_ns).min().unwrap_or(0);
    let end_ns = |id: u64| match first.seen.binary_search_by_key(&id, |it| it.id) {
        Ok(at) => Some(first.seen[at].start_ns as f64 + first.seen[at].duration_ns as f64),
        // The worst of two ranges' windows seldom have the same id. One that counts up can be placed between others.
        Err(at) => {
            let [before, after] = [at.checked_sub(1).filter(|_| counts_up)?, at];
            let (before, after) = (first.seen[before], first.seen.get(after)?);
            let part = (id - before.id) as f64 / (after.id - before.id) as f64;
            let later_ns = part * (after.start_ns - before.start_ns) as f64;
            Some(before.start_ns as f64 + later_ns + shortest_ns as f64)
        }
    };
    let both = next.seen.iter().filter_map(|it| Some((end_ns(it.id)?, it.start_ns as f64)));
    let (mut ends, mut waits): (Vec<_>, Vec<_>) =
        both.map(|(end, start)| (end, start - end)).unzip();
    if waits.len() < FEWEST_IDS.max(first.seen.len().min(next.seen.len()) / 2) {
        return false;
    }
    let [(from_ns, to_ns), (short_ns, long_ns)] = [&mut ends, &mut waits].map(|all| {
        all.sort_by(f64::total_cmp);
        (all[all.len() / 10], all[all.len() - 1 - all.len() / 10])
    });
    // Loops that only count alike drift apart, or run one after the other.
    short_ns >= -(shortest_ns as f64) / 10.0
        && long_ns <= LONGEST_WAIT_NS.min((to_ns - from_ns) / 8.0)
}

//! Where a bound comes from: the calls and loops that make up most of it.

use std::fmt::Write;

use anyhow::Result;

use super::image::Image;
use super::prices::{Piece, Prices};

/// A smaller part of the whole is left out.
const LEAST_PERCENT: i128 = 2;

/// Two accounts may each be part of the other's costliest round.
const DEEPEST: usize = 24;

pub fn explain(image: &Image, prices: &Prices<'_, '_>, function: usize) -> Result<String> {
    let (whole, mut text) = (prices.pieces(function), String::new());
    let least = whole.iter().map(|it| it.cost).sum::<i128>() * LEAST_PERCENT / 100;
    let mut open = Vec::from_iter(whole.iter().map(|it| (0, 1, it)));
    while let Some((depth, times, Piece { address, cost, call, turns })) = open.pop() {
        if cost * times <= least || depth > DEEPEST {
            continue;
        }
        let (what, inner, inner_times) = match (call, turns) {
            (Some(called), _) => ("a call".into(), prices.pieces(*called), times),
            (_, Some((account, count))) => {
                let (round, taken) = prices.costliest_round(*account);
                (format!("{count} turns"), round, (times * count / taken).max(1))
            }
            _ => ("the C library".into(), &[][..], times),
        };
        let place = image.place(&[*address])?;
        writeln!(text, "{:>15} {}{what} at {place}", cost * times, "  ".repeat(depth))?;
        open.extend(inner.iter().map(|it| (depth + 1, inner_times, it)));
    }
    Ok(text)
}

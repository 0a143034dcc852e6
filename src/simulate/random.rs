//! Draws from distributions. A seed repeats its plays, so a change to how many random numbers these functions take
//! changes what users see for their seeds.

use fastrand::Rng;

/// Draws one of `weighted` in proportion to its weight, and gives it with that weight. The weights must sum to `total`;
/// if rounding leaves them short of it, the last entry gets the rest.
pub fn draw<T>(weighted: impl Iterator<Item = (T, f64)>, total: f64, rng: &mut Rng) -> (T, f64) {
    let (mut left, mut last) = (rng.f64() * total, None);
    for entry in weighted {
        left -= entry.1;
        last = Some(entry);
        if left < 0.0 {
            break;
        }
    }
    last.expect("a distribution")
}

/// Draws an index below `count` uniformly. It draws 32 bits, since a `usize` would depend on the machine.
pub fn draw_index(count: usize, rng: &mut Rng) -> usize {
    rng.u32(..count as u32) as usize
}

/// Draws one of the initial states uniformly. If there is only one, no random number is taken.
pub fn draw_start<'s, T>(starts: &'s [T], rng: &mut Rng) -> &'s T {
    &starts[if starts.len() > 1 { draw_index(starts.len(), rng) } else { 0 }]
}

//! Enumerates a Cartesian product in lexicographic order, without allocating.

/// Steps to the next way of picking one of `count(i)` things at each place `i`; false after the last.
#[inline]
pub fn advance(picks: &mut [usize], count: impl Fn(usize) -> usize) -> bool {
    for (place, pick) in picks.iter_mut().enumerate().rev() {
        *pick += 1;
        if *pick < count(place) {
            return true;
        }
        *pick = 0;
    }
    false
}

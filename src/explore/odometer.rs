//! Enumerates a Cartesian product in lexicographic order, without allocating.

/// Steps `picks` to the next combination, where place `i` runs through `0..count(i)` and the last place changes
/// fastest. After the last combination it returns false.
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

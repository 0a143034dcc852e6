//! Matrix games with infinite entries, reduced to finite ones.

use crate::solve::Side;

/// Drops the moves of Min that have an `infinite` entry, from a matrix whose rows are the moves of `side`. That keeps
/// the value, since Max can give each of its own moves a positive probability at as little cost as it likes.
pub fn without_infinity<T>(mut game: Vec<Vec<T>>, side: Side, infinite: impl Fn(&T) -> bool) -> Vec<Vec<T>> {
    if side == Side::Min {
        game.retain(|entries| !entries.iter().any(&infinite));
        return game;
    }
    let finite: Vec<bool> = (0..game[0].len()).map(|b| !game.iter().any(|entries| infinite(&entries[b]))).collect();
    let kept = |entries: Vec<T>| entries.into_iter().zip(&finite).filter(|pair| *pair.1).map(|pair| pair.0).collect();
    game.into_iter().map(kept).collect()
}

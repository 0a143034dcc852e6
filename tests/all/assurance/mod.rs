//! Intervals, and evidence.

mod certificates;
mod corners;
mod evidence;
mod games;
mod intervals;

//! Transposition: from the edges that leave each node to those that enter it. Every backward search starts here.
//!
//! The edges are listed twice, once to count them and once to place them (a counting sort), so nothing is allocated but
//! the result.

use crate::budget::Stop;

/// The edges that enter each node. `T` is what the user needs to know of an edge: its source, or also its row.
pub struct Predecessors<T> {
    /// The edges that enter node `n` are `edges[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    edges: Vec<T>,
}

/// Where [`Predecessors::new`] has the edges written.
pub struct EdgeWriter<T> {
    predecessors: Predecessors<T>,
    is_counting: bool,
}

impl<T> EdgeWriter<T> {
    #[inline]
    pub fn add(&mut self, target: u32, edge: T) {
        let Predecessors { starts, edges } = &mut self.predecessors;
        let next = &mut starts[target as usize + 1];
        if !self.is_counting {
            edges[*next as usize] = edge;
        }
        *next += 1;
    }
}

impl<T: Clone + Default> Predecessors<T> {
    /// Transposes a graph of `nodes` nodes. `write` is called twice, and must add the same edges both times.
    pub fn new(nodes: usize, mut write: impl FnMut(&mut EdgeWriter<T>) -> Result<(), Stop>) -> Result<Self, Stop> {
        let predecessors = Predecessors { starts: vec![0; nodes + 1], edges: Vec::new() };
        let mut writer = EdgeWriter { predecessors, is_counting: true };
        write(&mut writer)?;
        // `starts[n + 1]` becomes the start of node `n`, and has moved to its end once the edges are placed.
        let mut total = 0;
        for start in &mut writer.predecessors.starts {
            total += std::mem::replace(start, total);
        }
        (writer.predecessors.edges, writer.is_counting) = (vec![T::default(); total as usize], false);
        write(&mut writer)?;
        Ok(writer.predecessors)
    }

    /// The edges that enter `node`, in the order in which they were written.
    #[inline]
    pub fn of(&self, node: u32) -> &[T] {
        &self.edges[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

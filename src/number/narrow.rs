//! A vector of indices into a small table, such as each transition's probability. Most models have fewer than 256
//! distinct ones, so an index takes one byte until a greater one comes.

use std::collections::TryReserveError;
use std::ops::{Index, Range};

use super::NumberId;

/// A 32-bit index.
pub trait TableEntry: Copy + 'static {
    /// The first 256 indices. A byte is lent as a reference into these.
    const SMALL: &'static [Self; 256];
    fn raw(self) -> u32;
}

macro_rules! first_indices {
    ($make:expr) => {{
        let (mut all, mut index) = ([$make(0); 256], 0);
        while index < 256 {
            all[index] = $make(index as u32);
            index += 1;
        }
        all
    }};
}

impl TableEntry for u32 {
    const SMALL: &'static [u32; 256] = &first_indices!(std::convert::identity);

    fn raw(self) -> u32 {
        self
    }
}

impl TableEntry for NumberId {
    const SMALL: &'static [NumberId; 256] = &first_indices!(NumberId);

    fn raw(self) -> u32 {
        self.0
    }
}

#[derive(Clone, Debug)]
pub enum NarrowVec<T> {
    Bytes(Vec<u8>),
    Words(Vec<T>),
}

/// A part of a [`NarrowVec`], and an iterator over it. Only parts of one vector may be compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NarrowSlice<'a, T> {
    Bytes(&'a [u8]),
    Words(&'a [T]),
}

impl<T> Default for NarrowVec<T> {
    fn default() -> Self {
        NarrowVec::Bytes(Vec::new())
    }
}

impl<T: TableEntry> NarrowVec<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.iter().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&T> {
        match self {
            NarrowVec::Bytes(bytes) => bytes.get(index).map(|&byte| &T::SMALL[byte as usize]),
            NarrowVec::Words(words) => words.get(index),
        }
    }

    #[inline]
    pub fn iter(&self) -> NarrowSlice<'_, T> {
        match self {
            NarrowVec::Bytes(bytes) => NarrowSlice::Bytes(bytes),
            NarrowVec::Words(words) => NarrowSlice::Words(words),
        }
    }

    #[inline(always)]
    pub fn slice(&self, range: Range<usize>) -> NarrowSlice<'_, T> {
        match self {
            NarrowVec::Bytes(bytes) => NarrowSlice::Bytes(&bytes[range]),
            NarrowVec::Words(words) => NarrowSlice::Words(&words[range]),
        }
    }

    #[inline]
    pub fn push(&mut self, entry: T) {
        match (&mut *self, u8::try_from(entry.raw())) {
            (NarrowVec::Bytes(bytes), Ok(byte)) => bytes.push(byte),
            (NarrowVec::Words(words), _) => words.push(entry),
            (NarrowVec::Bytes(_), Err(_)) => *self = NarrowVec::Words(self.iter().chain([entry]).collect()),
        }
    }

    /// The same entries, except that each at which `is_replaced` holds is `entry`.
    pub fn with(&self, entry: T, is_replaced: impl Fn(usize) -> bool) -> Self {
        self.iter().enumerate().map(|(index, own)| if is_replaced(index) { entry } else { own }).collect()
    }

    pub fn try_reserve(&mut self, more: usize) -> Result<(), TryReserveError> {
        match self {
            NarrowVec::Bytes(bytes) => bytes.try_reserve(more),
            NarrowVec::Words(words) => words.try_reserve(more),
        }
    }
}

impl<T: TableEntry> From<Vec<T>> for NarrowVec<T> {
    fn from(entries: Vec<T>) -> Self {
        entries.into_iter().collect()
    }
}

impl<T: TableEntry> Index<usize> for NarrowVec<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("an index within the vector")
    }
}

impl<T: TableEntry> Extend<T> for NarrowVec<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, entries: I) {
        entries.into_iter().for_each(|entry| self.push(entry));
    }
}

impl<T: TableEntry> FromIterator<T> for NarrowVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut all = NarrowVec::Bytes(Vec::with_capacity(entries.size_hint().0));
        all.extend(entries);
        all
    }
}

impl<T: TableEntry> Iterator for NarrowSlice<'_, T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        match self {
            NarrowSlice::Bytes(bytes) => bytes.split_off_first().map(|&byte| T::SMALL[byte as usize]),
            NarrowSlice::Words(words) => words.split_off_first().copied(),
        }
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = match self {
            NarrowSlice::Bytes(bytes) => bytes.len(),
            NarrowSlice::Words(words) => words.len(),
        };
        (count, Some(count))
    }
}

impl<T: TableEntry> ExactSizeIterator for NarrowSlice<'_, T> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_outlast_the_change_to_words() {
        let mut entries = NarrowVec::from_iter(0..256u32);
        assert!(matches!(entries, NarrowVec::Bytes(_)) && entries.slice(254..256).eq([254, 255]));
        entries.extend([256, 7]);
        assert!(entries.iter().eq((0..257).chain([7])) && entries[256] == 256 && entries.get(258).is_none());
    }
}

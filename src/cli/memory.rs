//! A full memory ends the program as any other limit does, with a message and status 2, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

use super::status::Status;
use crate::budget::is_fallible;

/// The `nsg` program's allocator; no part of the library.
pub struct Allocator;

/// Passes `block` on, unless the allocation has failed and its caller cannot handle that.
#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() && !is_fallible() {
        // Standard error has no buffer, so this needs no memory.
        let _ = std::io::stderr().write_all(b"error: the memory is full\n");
        std::process::exit(Status::BadInput.code().into());
    }
    block
}

// SAFETY: each call goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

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

/// Asks Linux for huge pages under a large `block`. They take far fewer page faults to fill, and make a jump to a
/// random state cheaper.
#[inline]
fn in_huge_pages(block: *mut u8, #[allow(unused_variables, reason = "only Linux reads it")] size: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if size >= 4 << 20
        && let Some(page) = std::ptr::NonNull::new(block.map_addr(|address| address & !4095))
    {
        use nix::sys::mman::{MmapAdvise, madvise};
        // The advice starts at the page, and so covers the block's whole mapping, which can then still grow in place.
        // SAFETY: it changes no contents, and where it is refused nothing is lost.
        unsafe { madvise(page.cast(), size + block.addr() % 4096, MmapAdvise::MADV_HUGEPAGE) }.ok();
    }
    block
}

// SAFETY: each call goes to the system's allocator as it is.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        in_huge_pages(granted(unsafe { System.alloc(layout) }), layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        in_huge_pages(granted(unsafe { System.alloc_zeroed(layout) }), layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        in_huge_pages(granted(unsafe { System.realloc(block, layout, size) }), size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

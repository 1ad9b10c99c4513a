//! Memory for what grows with the data: an error where the standard library would abort.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::error::Result;

/// `Clone` for a value that grows with the data.
pub trait TryClone: Sized {
    fn try_clone(&self) -> Result<Self>;
}

/// `to_vec`, for items whose own `clone` allocates nothing.
pub fn copied<T: Clone>(items: &[T]) -> Result<Vec<T>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

pub fn collected<T>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
) -> Result<Vec<T>> {
    let (items, mut all) = (items.into_iter(), Vec::new());
    all.try_reserve_exact(items.len())?;
    all.extend(items);
    Ok(all)
}

/// Takes a block and hands it back, just before a call that needs one and has no fallible form.
#[inline]
pub fn try_out<T>(count: usize) -> Result<()> {
    let mut block = Vec::<T>::new();
    block.try_reserve_exact(count)?;
    drop(black_box(block));
    Ok(())
}

/// A name or cause for keeping. One is small, but there is one for each row.
#[inline]
pub fn shared_str(text: &str) -> Result<Arc<str>> {
    // The two counts, and then the text: the very block that the `Arc` will ask for.
    try_out::<usize>(2 + text.len().div_ceil(size_of::<usize>()))?;
    Ok(text.into())
}

/// For a large block that is filled from the front, `coming` items at a time: has the kernel map
/// a run of its pages at once, which costs less than a fault for each.
///
/// Huge pages are quicker still on some machines, but take twice as long on a virtual one whose
/// host takes free memory back.
#[cfg(target_os = "linux")]
pub fn map_ahead<T>(unfilled: &mut [MaybeUninit<T>], coming: usize) {
    const RUN: usize = 1 << 18;
    let start = unfilled.as_mut_ptr().cast::<libc::c_void>();
    let to_next_run = start.addr().wrapping_neg() % RUN;
    if to_next_run < coming * size_of::<T>() && to_next_run + RUN <= size_of_val(unfilled) {
        // SAFETY: the run lies within `unfilled`, and the advice changes none of its content.
        unsafe { libc::madvise(start.byte_add(to_next_run), RUN, libc::MADV_POPULATE_WRITE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn map_ahead<T>(_unfilled: &mut [MaybeUninit<T>], _coming: usize) {}

//! Allocation for what grows with the data. It fails with an error where the standard library
//! would abort.

use std::borrow::Cow;
use std::hint::black_box;
use std::iter::repeat_n;
use std::mem::MaybeUninit;

use smol_str::SmolStr;

use crate::error::Result;

/// `Clone` for a value that grows with the data.
pub trait TryClone: Sized {
    fn try_clone(&self) -> Result<Self>;
}

/// Like `Vec::with_capacity`.
#[inline]
pub fn with_capacity<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(count)?;
    Ok(items)
}

/// Like `to_vec`, for items whose own `clone` allocates nothing.
pub fn copied<T: Clone>(items: &[T]) -> Result<Vec<T>> {
    let mut copy = with_capacity(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

/// Like `into_owned`.
pub fn owned<T: Clone>(items: Cow<[T]>) -> Result<Vec<T>> {
    match items {
        Cow::Borrowed(items) => copied(items),
        Cow::Owned(items) => Ok(items),
    }
}

/// Like `collect`.
pub fn collected<T>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
) -> Result<Vec<T>> {
    let items = items.into_iter();
    let mut all = with_capacity(items.len())?;
    all.extend(items);
    Ok(all)
}

/// Like `vec![value; count]`.
#[inline]
pub fn filled<T: Copy>(value: T, count: usize) -> Result<Vec<T>> {
    collected(repeat_n(value, count))
}

/// Fails unless there is memory for `count` items, by taking that much and handing it back. It goes
/// just before a call that needs such a block and would abort without it.
#[inline]
pub fn check_available<T>(count: usize) -> Result<()> {
    let block = with_capacity::<T>(count)?;
    // Otherwise the compiler could leave out an allocation that nothing uses.
    drop(black_box(block));
    Ok(())
}

/// Copies a name or a cause, to be kept. There is one for each row, so a short one is held in the
/// value itself: allocating and freeing it would take longer than all the rest of its row.
#[inline]
pub fn shared_str(text: &str) -> Result<SmolStr> {
    if text.len() >= size_of::<SmolStr>() {
        // This is the very block that its `Arc` will ask for: two counts, and then the text.
        check_available::<usize>(2 + text.len().div_ceil(size_of::<usize>()))?;
    }
    Ok(text.into())
}

/// Has the kernel map a run of pages at once, which costs less than a fault for each. It is for a
/// large block that is filled from the front, just before `coming` more items are written.
///
/// Huge pages are quicker still on some machines, but take twice as long on a virtual one whose
/// host takes free memory back.
#[cfg(target_os = "linux")]
pub fn map_ahead<T>(unfilled: &mut [MaybeUninit<T>], coming: usize) {
    /// The bytes in a run. Runs start at the multiples of this.
    const RUN: usize = 1 << 18;

    let start = unfilled.as_mut_ptr().cast::<libc::c_void>();
    let to_next_run = start.addr().next_multiple_of(RUN) - start.addr();
    let is_reached = to_next_run < coming * size_of::<T>();
    let is_within_block = to_next_run + RUN <= size_of_val(unfilled);
    if is_reached && is_within_block {
        // SAFETY: the run lies within `unfilled`, and the advice changes none of its content.
        unsafe { libc::madvise(start.byte_add(to_next_run), RUN, libc::MADV_POPULATE_WRITE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn map_ahead<T>(_unfilled: &mut [MaybeUninit<T>], _coming: usize) {}

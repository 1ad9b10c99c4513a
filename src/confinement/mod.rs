//! The rules that confine a student's program where bubblewrap does not work.
//!
//! Landlock guards the contents of files, and seccomp all that Landlock leaves open. The rules are
//! only made here. The grader's launcher applies them, since this library holds the exercises'
//! answers and must stay out of the processes that run students' code.

pub mod calls;
pub mod files;

/// From this ABI of Landlock on, it guards a file against truncation.
const GUARDS_TRUNCATION: i32 = 3;
/// From this one on, it keeps signals inside a domain. No later one adds what is needed here.
const GUARDS_SIGNALS: i32 = 6;

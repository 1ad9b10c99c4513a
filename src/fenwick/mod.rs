//! Fenwick trees: running counts that can be changed and searched in O(log n).

pub mod binary;
mod forest;
mod shape;
mod stream;
mod wide;

pub use forest::Forest;
pub use stream::Stream;
pub use wide::Fenwick;

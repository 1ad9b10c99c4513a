//! The bins into which a row's people are counted: by outcome, and then by wait.

pub const UNSERVED: usize = 0;
pub const LEFT: usize = 1;
/// The first bin of those served. Each later bin has longer waits than the one before.
pub const NO_WAIT: usize = 2;

/// Marks off waits by their leading bits, which go about as the logarithm. Each mark has a bin, and
/// so has each gap between two. Whole minutes, which are often tied, tend to fall on the marks.
///
/// A scale that fits the waits badly costs only time.
#[derive(Clone, Copy)]
pub struct Scale {
    /// How many bins a row has.
    pub bins: usize,
    /// The bits of the first mark, whose bin is given to [`NO_WAIT`].
    first_mark: u64,
    /// How many of a wait's last bits are zero at a mark.
    shift: u32,
}

impl Scale {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    /// The bits that tell apart the floats of 16 doublings, which the scale spans.
    const BITS: u32 = Self::FRACTION_BITS + 4;
    const PEOPLE_FOR_A_MARK: usize = 16;
    const MOST_MARKS: usize = 2048;

    pub fn new(people_in_a_row: usize, some_waits: impl Iterator<Item = f64>) -> Self {
        let marks = (people_in_a_row / Self::PEOPLE_FOR_A_MARK).clamp(1, Self::MOST_MARKS);
        let beyond_the_waits = 8.0 * some_waits.fold(1.0, f64::max);
        let power_of_two = beyond_the_waits.to_bits() >> Self::FRACTION_BITS << Self::FRACTION_BITS;
        Self {
            bins: NO_WAIT + (2 << marks.ilog2()),
            first_mark: power_of_two - (1 << Self::BITS),
            shift: Self::BITS - marks.ilog2(),
        }
    }

    /// Waits that are off the scale go into its first gap or its last.
    #[inline(always)]
    pub fn bin(self, wait: f64) -> usize {
        let past_first_mark = wait.to_bits() as i64 - self.first_mark as i64;
        let place = past_first_mark.clamp(1, (1 << Self::BITS) - 1) as u64;
        let mark_below = place >> self.shift;
        let mark_above = ((place - 1) >> self.shift) + 1;
        if wait > 0.0 { NO_WAIT + (mark_below + mark_above) as usize } else { NO_WAIT }
    }

    /// The wait of everyone in the bin, if it is that of a mark.
    #[inline]
    pub fn only_wait(self, bin: usize) -> Option<f64> {
        match (bin - NO_WAIT) as u64 {
            0 => Some(0.0),
            place if place % 2 == 1 => None,
            place => Some(f64::from_bits(self.first_mark + ((place / 2) << self.shift))),
        }
    }
}

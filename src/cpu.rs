//! What depends on the processor. The instruction set is chosen at run time, so that one build
//! runs everywhere.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    avx2: bool,
}

impl Cpu {
    #[cfg(test)]
    pub const PORTABLE: Self = Self { avx2: false };

    /// Chooses AVX2 if the processor has it, unless the variable `SUAVEZ_NO_AVX2` is set.
    pub fn best() -> Self {
        const UNDECIDED: u8 = 0;
        const WITHOUT_AVX2: u8 = 1;
        const WITH_AVX2: u8 = 2;
        // Not a `OnceLock`: a fork in the middle of its set-up would hang the child.
        static CHOICE: AtomicU8 = AtomicU8::new(UNDECIDED);

        if CHOICE.load(Relaxed) == UNDECIDED {
            let avx2 = has_avx2() && std::env::var_os("SUAVEZ_NO_AVX2").is_none();
            CHOICE.store(if avx2 { WITH_AVX2 } else { WITHOUT_AVX2 }, Relaxed);
        }
        Self { avx2: CHOICE.load(Relaxed) == WITH_AVX2 }
    }

    /// Runs `work` compiled for this instruction set. Only inlined code is recompiled, so
    /// `work` and what it calls are marked `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        if self.avx2 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `avx2` is true only where `has_avx2` found every feature of `with_avx2`.
            return unsafe { with_avx2(work) };
        }
        work()
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[cfg(not(target_arch = "x86_64"))]
fn has_avx2() -> bool {
    false
}

/// Starts to bring an address into the cache, and does not wait for it. Any address will do.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 has SSE, and a prefetch changes nothing that a program can see.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) };
}

#[cfg(not(target_arch = "x86_64"))]
pub fn prefetch<T>(_address: *const T) {}

//! Chooses the instruction set at run time, so that one build runs everywhere.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    avx2: bool,
}

impl Cpu {
    #[cfg(test)]
    pub const PORTABLE: Self = Self { avx2: false };

    /// AVX2 where there is one, unless the variable `SUAVEZ_NO_AVX2` is set.
    pub fn best() -> Self {
        // Not a `OnceLock`: a fork in the middle of its set-up would hang the child.
        static CHOICE: AtomicU8 = AtomicU8::new(0);
        if CHOICE.load(Relaxed) == 0 {
            let avx2 = has_avx2() && std::env::var_os("SUAVEZ_NO_AVX2").is_none();
            CHOICE.store(1 + u8::from(avx2), Relaxed);
        }
        Self { avx2: CHOICE.load(Relaxed) == 2 }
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

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

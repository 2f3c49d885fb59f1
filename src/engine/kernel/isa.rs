//! Chooses the vector instruction set for the kernel, once per process, and runs jobs with it.

use std::sync::OnceLock;

use super::lanes::{Band, KernelJob, Lanes};

/// The environment variable that names the widest instruction set that may be used.
const KERNEL_VARIABLE: &str = "SPARSELIFE_KERNEL";

/// The names of the instruction sets, widest first. The sets of all CPUs share one order, so that
/// one value of the variable suits them all. For example, `avx2` still allows NEON on ARM.
const NAMES: [&str; 5] = ["avx512", "avx2", "neon", "simd128", "portable"];

/// An instruction set that this CPU has. Each x86 variant holds a token as proof that it was
/// detected. `Portable` runs on any CPU, because it uses plain words (`u64`s) in place of vectors.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Isa {
    #[cfg(target_arch = "x86_64")]
    Avx512(super::avx512::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Avx2),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon,
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Simd128,
    Portable,
}

impl Isa {
    /// Returns the widest instruction set that the CPU has and the environment variable allows.
    /// Returns an error message if the variable has an unknown value.
    pub(crate) fn chosen() -> Result<Self, String> {
        static CHOICE: OnceLock<Option<Isa>> = OnceLock::new();
        let choice = CHOICE.get_or_init(|| {
            Self::at_most(&std::env::var_os(KERNEL_VARIABLE).unwrap_or_default().to_string_lossy())
        });
        choice.ok_or_else(|| format!("{KERNEL_VARIABLE} must be one of {}", NAMES.join(", ")))
    }

    /// Returns the widest instruction set that the CPU has, from the one named `widest` down. An
    /// empty name allows all of them, and an unknown name gives `None`.
    pub(crate) fn at_most(widest: &str) -> Option<Self> {
        let allowed = NAMES
            .into_iter()
            .skip_while(|name| !widest.is_empty() && !name.eq_ignore_ascii_case(widest));
        allowed.filter_map(Self::named).next()
    }

    /// Returns every instruction set that the CPU has.
    #[cfg(test)]
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        NAMES.into_iter().filter_map(Self::named)
    }

    /// Returns the instruction set called `name`, if the CPU has it.
    fn named(name: &str) -> Option<Self> {
        match name {
            #[cfg(target_arch = "x86_64")]
            "avx512" => super::avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            "avx2" => super::avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            "neon" => Some(Self::Neon),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            "simd128" => Some(Self::Simd128),
            "portable" => Some(Self::Portable),
            _ => None,
        }
    }

    /// Returns roughly how many times longer the kernel takes than with AVX-512, on which work
    /// estimates are based.
    pub(crate) fn slowness(self) -> f64 {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 1.0,
            Self::Portable => 3.0,
            #[allow(unreachable_patterns, reason = "some targets have only plain words")]
            _ => 1.5,
        }
    }

    /// Runs `job` with this instruction set's vectors.
    #[inline]
    pub(crate) fn run<J: KernelJob>(self, job: J) -> J::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(proof) => proof.run(job),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(proof) => proof.run(job),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::Neon => super::neon::Vector::call(job),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Self::Simd128 => super::simd128::Vector::call(job),
            // A `Band` is four plain words, which stand in for a vector.
            Self::Portable => Band::call(job),
        }
    }
}

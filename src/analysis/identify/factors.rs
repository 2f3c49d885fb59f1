//! Finds the prime factors of a 64-bit number, such as a period, in a few milliseconds at most.
//!
//! The Miller-Rabin test detects the primes, and Pollard's rho method splits the other numbers.

use num_integer::gcd;

/// No composite number below 2^64 passes the Miller-Rabin test for all of these bases.
const SMALL_PRIMES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

/// Returns the distinct prime factors of `number` in increasing order. `number` must not be 0.
pub(crate) fn prime_factors(number: u64) -> Vec<u64> {
    let mut primes = Vec::new();
    let mut factors = vec![number];
    // A factor is 1 only if `number` is, and then there are no primes to find.
    while let Some(factor) = factors.pop().filter(|&factor| factor > 1) {
        match proper_divisor(factor) {
            Some(divisor) => factors.extend([divisor, factor / divisor]),
            None => primes.push(factor),
        }
    }
    primes.sort_unstable();
    primes.dedup();
    primes
}

/// Returns a divisor other than 1 and `number`, or `None` if `number` is prime.
fn proper_divisor(number: u64) -> Option<u64> {
    if let Some(&prime) = SMALL_PRIMES.iter().find(|&&prime| number.is_multiple_of(prime)) {
        return (prime < number).then_some(prime);
    }
    if SMALL_PRIMES.iter().all(|&base| is_probable_prime(number, base)) {
        return None;
    }
    // If the sequence repeats modulo every factor at once, `rho` returns the number itself. The
    // next increment gives a different sequence.
    (1..).map(|increment| rho(number, increment)).find(|&divisor| divisor < number)
}

/// Returns whether the odd `number` passes the Miller-Rabin test for `base`.
fn is_probable_prime(number: u64, base: u64) -> bool {
    let multiply = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(number)) as u64;
    // Write `number - 1` as `odd_part` times 2 to the power `twos`.
    let twos = (number - 1).trailing_zeros();
    let odd_part = (number - 1) >> twos;
    // Raise `base` to the power `odd_part` by repeated squaring.
    let power = (0..u64::BITS).rev().fold(1, |power, bit| {
        let is_bit_set = odd_part >> bit & 1 == 1;
        multiply(multiply(power, power), if is_bit_set { base } else { 1 })
    });
    let squares = std::iter::successors(Some(power), |&power| Some(multiply(power, power)));
    power == 1 || squares.take(twos as usize).any(|square| square == number - 1)
}

/// Iterates x² + `increment` until it repeats modulo a divisor of `number`, and returns that
/// divisor, which may be `number` itself.
fn rho(number: u64, increment: u128) -> u64 {
    let next = |x: u64| ((u128::from(x).pow(2) + increment) % u128::from(number)) as u64;
    // Floyd's cycle detection: `fast` takes two steps for each that `slow` takes.
    let (mut slow, mut fast) = (2, 2);
    loop {
        (slow, fast) = (next(slow), next(next(fast)));
        let divisor = gcd(slow.abs_diff(fast), number);
        if divisor > 1 {
            return divisor;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::prime_factors;

    #[test]
    fn small_numbers_have_the_factors_that_division_finds() {
        let is_prime =
            |number: &u64| (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor));
        let primes = Vec::from_iter((2..12_000).filter(is_prime));
        for number in 1..12_000u64 {
            let factors = primes.iter().copied().filter(|&prime| number.is_multiple_of(prime));
            assert_eq!(prime_factors(number), Vec::from_iter(factors), "{number}");
        }
    }

    #[test]
    fn large_numbers_have_the_factors_that_coreutils_finds() {
        let cases: [(u64, &[u64]); 7] = [
            (18_446_744_073_709_551_557, &[18_446_744_073_709_551_557]),
            (u64::MAX, &[3, 5, 17, 257, 641, 65_537, 6_700_417]),
            (18_446_743_979_220_271_189, &[4_294_967_279, 4_294_967_291]),
            (18_446_744_030_759_878_681, &[4_294_967_291]),
            (1 << 63, &[2]),
            // These two pass the Miller-Rabin test for the first four bases, and for the first
            // eleven.
            (3_215_031_751, &[151, 751, 28_351]),
            (3_825_123_056_546_413_051, &[149_491, 747_451, 34_233_211]),
        ];
        for (number, factors) in cases {
            assert_eq!(prime_factors(number), factors, "{number}");
        }
    }
}

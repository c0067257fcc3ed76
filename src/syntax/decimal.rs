//! Decimal text to the nearest `f64`, by exact arithmetic on one long integer.
//!
//! The tables and fast paths of the usual converters take 10 to 24 KB of flash.

/// No tie between two `f64`s has more digits than this, so later ones can only break a tie.
const MOST_DIGITS: i32 = 768;
/// Room for those digits, or for what is divided by 5^(768 + 324).
const LIMBS: usize = 168;
/// The power of two in the smallest `f64`.
const LEAST_POWER: i32 = -1074;

/// The value of a number token. `None` if it is too large, or is not zero and would round to zero.
pub fn nearest_f64(token: &str) -> Option<f64> {
    // The value is `number` × 10^`power`.
    let mut number = Long { limbs: [0; LIMBS], len: 0, is_exact: true };
    let (mut power, mut digits, mut in_fraction) = (0, 0, false);
    let mut bytes = token.bytes();
    for byte in bytes.by_ref().take_while(|byte| !matches!(byte, b'e' | b'E')) {
        if byte == b'.' {
            in_fraction = true;
        } else if digits < MOST_DIGITS {
            number.multiply_add(10, byte - b'0');
            digits += i32::from(number.len > 0);
            power -= i32::from(in_fraction);
        } else {
            number.is_exact &= byte == b'0';
            power += i32::from(!in_fraction);
        }
    }
    power += exponent(bytes);
    if digits == 0 {
        Some(0.0)
    } else if (-323..=309).contains(&(digits + power)) {
        let bits = number.round(power);
        (1..f64::INFINITY.to_bits()).contains(&bits).then(|| f64::from_bits(bits))
    } else {
        None
    }
}

/// What follows an `e`. It stops growing once no text has the digits to make up for it.
fn exponent(bytes: impl Iterator<Item = u8>) -> i32 {
    let (mut sign, mut size) = (1, 0);
    for byte in bytes {
        match byte {
            b'-' => sign = -1,
            b'+' => {}
            digit => size = (10 * size + i32::from(digit - b'0')).min(100_000_000),
        }
    }
    sign * size
}

/// A whole number, lowest limb first. Short limbs need no 64-bit division.
struct Long {
    limbs: [u16; LIMBS],
    len: usize,
    /// False once it stands for a little more than its limbs say.
    is_exact: bool,
}

impl Long {
    /// The bits of the `f64` nearest to itself × 10^`power`; too many for one that overflows.
    fn round(&mut self, power: i32) -> u64 {
        // 10 is 5 × 2, and from here the value is itself × 2^`twos`.
        let mut twos = power;
        (0..power).for_each(|_| self.multiply_add(5, 0));
        // Each 5 takes away under 7/3 bits, and 54 must be left.
        while self.bits() < 56 + (-power).max(0) * 7 / 3 {
            self.multiply_add(1 << 15, 0);
            twos -= 15;
        }
        (power..0).for_each(|_| self.divide(5));

        // Keep one bit more than the result has.
        let last = (twos + self.bits() - 54).max(LEAST_POWER - 1);
        while twos < last {
            let shift = (last - twos).min(15);
            self.divide(1 << shift);
            twos += shift;
        }
        let kept = self.limbs[..4].iter().rfold(0, |high, &limb| high << 16 | u64::from(limb));
        let rounds_up = kept & 1 == 1 && (!self.is_exact || kept & 2 == 2);
        // The leading one, and any carry from rounding, add to the exponent.
        (((twos + 1 - LEAST_POWER) as u64) << 52) + (kept >> 1) + u64::from(rounds_up)
    }

    fn bits(&self) -> i32 {
        let top = self.limbs.get(self.len.wrapping_sub(1));
        top.map_or(0, |top| 16 * self.len as i32 - top.leading_zeros() as i32)
    }

    fn multiply_add(&mut self, factor: u16, addend: u8) {
        let mut carry = u32::from(addend);
        for limb in self.limbs.iter_mut().take(self.len + 1) {
            carry += u32::from(*limb) * u32::from(factor);
            (*limb, carry) = (carry as u16, carry >> 16);
        }
        self.len += usize::from(self.limbs.get(self.len).is_some_and(|&top| top > 0));
    }

    #[cfg_attr(not(small), inline(always))]
    fn divide(&mut self, divisor: u32) {
        let mut remainder = 0;
        for limb in self.limbs.iter_mut().take(self.len).rev() {
            let part = remainder << 16 | u32::from(*limb);
            (*limb, remainder) = ((part / divisor) as u16, part % divisor);
        }
        self.is_exact &= remainder == 0;
        self.len -= usize::from(self.limbs.get(self.len.wrapping_sub(1)) == Some(&0));
    }
}

#[cfg(test)]
mod tests {
    use std::format;
    use std::string::{String, ToString};

    use rand_core::{Rng, SeedableRng};

    use super::nearest_f64;

    /// Compares with the standard library, which also rounds correctly.
    fn check(text: &str) {
        let expected: f64 = text.parse().unwrap();
        let is_zero =
            !text.split(['e', 'E']).next().unwrap().contains(|c| ('1'..='9').contains(&c));
        let in_range = expected.is_finite() && (expected == 0.0) == is_zero;
        assert_eq!(nearest_f64(text), in_range.then_some(expected), "{text}");
    }

    /// Every digit of the number halfway from this one to the next.
    fn tie_above(low: f64) -> String {
        let [low, high] = [low, low.next_up()].map(|value| format!("{value:01400.1076}"));
        let (mut sum, mut carry) = (low.into_bytes(), 0);
        for (a, b) in sum.iter_mut().zip(high.bytes()).rev().filter(|(_, b)| *b != b'.') {
            carry += (*a - b'0') + (b - b'0');
            (*a, carry) = (b'0' + carry % 10, carry / 10);
        }
        for digit in sum.iter_mut().filter(|digit| **digit != b'.') {
            carry = 10 * carry + (*digit - b'0');
            (*digit, carry) = (b'0' + carry / 2, carry % 2);
        }
        String::from_utf8(sum).unwrap()
    }

    #[test]
    fn the_ends_of_the_range_and_odd_forms() {
        let cases = "0 0.0e999999999999 .5 5. 007 1E+2 1e99999999999 1e-99999999999 2e-324 3e-324 \
                     1.7976931348623158e308 1.7976931348623159e308 9.99e308 1e23 9007199254740993";
        cases.split(' ').for_each(check);
        for power in -1400..400 {
            check(&format!("1e{power}"));
            check(&format!("{}e{power}", "9".repeat(1000)));
        }
        check(&format!("0.{}7e50001", "0".repeat(50_000)));
    }

    #[test]
    fn ties_and_their_neighbours() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let edges = [0, 1, 2, (1 << 52) - 1, 1 << 52, (1 << 53) - 2, (1 << 53) - 1];
        let others = (0..2000).map(|_| random.next_u64() % f64::MAX.to_bits());
        for value in edges.into_iter().chain(others).map(f64::from_bits) {
            let tie = tie_above(value);
            let cut = &tie.trim_end_matches('0');
            for text in [&value.to_string(), &format!("{value:e}"), &tie, &format!("{tie}1")] {
                check(text);
            }
            check(&cut[..cut.len() - 1]);
        }
    }
}

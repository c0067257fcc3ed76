//! Products and functions for a core whose only multiplication is 32 × 32 → 32 bits.

/// A kernel's value of 1.
pub const ONE: i32 = 1 << 30;

/// a·b / 2³², less up to 3.
#[inline(always)]
pub fn multiply_high(a: i32, b: i32) -> i32 {
    let (a_high, b_high) = (a >> 16, b >> 16);
    a_high * b_high + ((a_high * (b & 0xffff)) >> 16) + ((b_high * (a & 0xffff)) >> 16)
}

/// a·fraction / 2¹⁶, rounded down.
#[inline(always)]
fn multiply_fraction(a: i32, fraction: u16) -> i32 {
    let low = (u32::from(a as u16) * u32::from(fraction)) >> 16;
    ((a >> 16) * i32::from(fraction)).wrapping_add(low as i32)
}

/// Σ (aᵢ − bᵢ)² / 2¹⁶, unless that overflows.
#[inline(always)]
pub fn squared_distance(a: &[i32], b: &[i32]) -> Option<u32> {
    let mut sum = 0u32;
    for (&a, &b) in a.iter().zip(b) {
        let difference = a.wrapping_sub(b);
        // One short where it is negative, which saves an instruction.
        let size = (difference ^ (difference >> 31)) as u32;
        let (high, low) = (size >> 8, size & 0xff);
        if high >> 16 != 0 {
            return None;
        }
        sum = sum.checked_add(high * high + ((high * low) >> 7))?;
    }
    Some(sum)
}

/// A function of a `u32`, as cubics. The top half of the range has 2^`bits` of them, as has the top
/// half of what is left, and so on for so many `octaves`; and so has all that then remains.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub cubics: &'a [[i32; 4]],
    pub bits: u32,
    pub octaves: u32,
}

impl Table<'_> {
    /// Which cubic `x` falls in, and in the low 16 bits how far along it.
    #[inline(always)]
    pub fn locate(self, mut x: u32) -> u32 {
        let (step, mut block) = (1u32.wrapping_shl(16 + self.bits), 0u32);
        let end = self.octaves.wrapping_mul(step);
        while block != end {
            let is_top;
            (x, is_top) = x.overflowing_add(x);
            if is_top {
                break;
            }
            block = block.wrapping_add(step);
        }
        block | x.wrapping_shr(16u32.wrapping_sub(self.bits))
    }

    /// The function at such a place.
    #[inline(always)]
    pub fn at(self, place: u32) -> i32 {
        let Some(&[a, b, c, d]) = self.cubics.get(place as usize >> 16) else { return 0 };
        let horner = |sum, next: i32| next.wrapping_add(multiply_fraction(sum, place as u16));
        horner(horner(horner(d, c), b), a)
    }
}

/// The sine, times [`ONE`], of so many 2⁻³² of a turn.
pub fn sine(phase: i32) -> i64 {
    const ONE: i64 = self::ONE as i64;
    const QUARTER_TURN: i64 = (core::f64::consts::FRAC_PI_2 * ONE as f64) as i64;
    /// The ratios of neighbouring terms in Taylor's series, last first.
    const RATIOS: [i64; 6] = [ONE / 156, ONE / 110, ONE / 72, ONE / 42, ONE / 20, ONE / 6];

    let is_beyond_quarter = phase.unsigned_abs() > 1 << 30;
    let phase = if is_beyond_quarter { i32::MIN.wrapping_sub(phase) } else { phase };
    let times = |a: i64, b: i64| (a * b) >> 30;
    let angle = times(phase.into(), QUARTER_TURN);
    let square = times(angle, angle);
    times(angle, RATIOS.iter().fold(ONE, |rest, &ratio| ONE - times(times(square, ratio), rest)))
}

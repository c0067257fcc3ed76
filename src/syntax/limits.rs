//! The limits on kernel text.

/// The longest kernel text, in bytes.
pub const MAX_TEXT_LEN: usize = 1 << 20;
/// The deepest nesting of parentheses, which bounds every recursion over a kernel.
pub const MAX_NESTING: usize = 16;
/// The highest power after `^`.
pub const MAX_POWER: u32 = 1000;

// A sum and a product inside each pair of parentheses, or a power outside it, take a slot each.
const _: () = assert!(3 * (MAX_NESTING + 1) < crate::kernel::MAX_SLOTS);

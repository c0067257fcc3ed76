//! Runs the grid of Figure 1's mean at l = 1, and checks its size, its instructions and its error.

#![no_std]
#![no_main]

use core::hint::black_box;

use board::{count, exit, println};
use picogp::grid::Grid;
use semihosting::fs::File;
use semihosting::io::Read;

/// The file has so many times a point and its exact mean in two parts, and then the grid.
const CHECKS: usize = 256;

#[cortex_m_rt::entry]
fn main() -> ! {
    // The first count starts the timer.
    count(|| ());
    let mut file = File::open(c"../../target/figure1.grid").unwrap();
    let (mut numbers, mut bytes, mut len) = ([0.0f32; 4 * CHECKS + 512], [0; 4], 0);
    while file.read_exact(&mut bytes).is_ok() {
        (numbers[len], len) = (f32::from_le_bytes(bytes), len + 1);
    }
    let (checks, grid) = numbers[..len].split_at(4 * CHECKS);
    let grid = Grid::new(grid).unwrap();

    let (mut most, mut worst) = (0, 0.0f32);
    for &[x, y, high, low] in checks.as_chunks().0 {
        let (mean, instructions) = count(|| black_box(&grid).mean(black_box([x, y])));
        (most, worst) = (most.max(instructions), worst.max((mean.unwrap() - high - low).abs()));
    }
    let (bytes, stated) = (size_of_val(grid.numbers()), grid.error());
    println!(
        "grid on a Cortex-M4F: {bytes} bytes, {most} instructions, error {worst:.1e} (stated {stated:.1e})"
    );
    exit(i32::from(bytes >= 1024 || most >= 500 || worst > stated || stated > 1e-5))
}

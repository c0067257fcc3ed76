//! Takes a new kernel as a line of text, refits, and keeps the old model if anything is wrong.
//!
//! ```sh
//! echo '0.05 * matern52(l=40) + white(v=1e-4)' | ../../tools/bare-metal run --release --example console
//! ```

#![no_std]
#![no_main]

use board::{exit, println, read_byte};
use picogp::{Error, FixedModel, Gp, Kernel, capacity};

const CELSIUS: [f32; 6] = [-20.0, 0.0, 20.0, 40.0, 60.0, 80.0];
const OFFSET: [f32; 6] = [0.52, 0.31, 0.02, -0.11, -0.08, 0.09];

/// With room for kernels of several terms.
type Drift = FixedModel<f32, { capacity(CELSIUS.len(), 8) }>;

fn fit(text: &str) -> Result<Drift, Error> {
    Gp::new(&Kernel::parse(text)?).fit_fixed(CELSIUS, OFFSET)
}

/// The next line from the UART. One that is too long or not text is read to its end, and refused.
fn read_line(buffer: &mut [u8]) -> Option<Result<&str, &'static str>> {
    let mut len = 0;
    loop {
        let byte = read_byte()?;
        if byte == b'\n' {
            break;
        }
        if let Some(place) = buffer.get_mut(len) {
            *place = byte;
        }
        len = len.saturating_add(1);
    }
    let line = buffer.get(..len).ok_or("the line is too long");
    Some(line.and_then(|line| str::from_utf8(line).map_err(|_| "the line is not text")))
}

fn run() -> Result<(), Error> {
    let mut model = fit("0.05 * rbf(l=30) + white(v=1e-4)")?;
    let mut buffer = [0; 128];
    while let Some(line) = read_line(&mut buffer) {
        match line.map(|text| (text, fit(text))) {
            Ok((_, Ok(new))) => model = new,
            Ok((text, Err(Error::Kernel(error)))) => println!("refused: {}", error.in_text(text)),
            Ok((_, Err(error))) => println!("refused: {error}"),
            Err(cause) => println!("refused: {cause}"),
        }
        let offset = model.predict(25.0f32)?;
        println!("offset at 25 C: {:.4} +/- {:.4}", offset.mean, offset.sd());
    }
    Ok(())
}

#[cortex_m_rt::entry]
fn main() -> ! {
    if let Err(error) = run() {
        println!("console: {error}");
        exit(1)
    }
    exit(0)
}

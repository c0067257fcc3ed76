//! What every program has, which the others are measured from.

#![no_std]
#![no_main]

size::on_panic!(fail to link);

#[cortex_m_rt::entry]
fn main() -> ! {
    size::finish(())
}

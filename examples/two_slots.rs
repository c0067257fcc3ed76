//! Keeps a learner in flash through power cuts. `cargo run --example two_slots`
//!
//! Each save goes to the slot that does not hold the newest good copy, so a torn write costs only
//! what was learned since the save before.

use std::error::Error;

use picogp::file::{Aligned, SAVE_OVERHEAD, SavedLearner};
use picogp::online::{Learner, Window};
use picogp::{Gp, Kernel};

const POINTS: usize = 16;
const MEMORY: usize = Window::capacity(POINTS, 1, 1);
const SLOT: usize = MEMORY * size_of::<f32>() + SAVE_OVERHEAD;

type Sensor = Learner<f32, [f32; MEMORY], Window>;
/// Two pages that can be erased apart.
type Flash = [Aligned<[u8; SLOT]>; 2];

/// The slot with the newest good copy, and that copy.
fn newest(flash: &Flash) -> Option<(usize, SavedLearner<'_, f32, Window>)> {
    let good =
        (0..).zip(flash).filter_map(|(slot, page)| Some((slot, SavedLearner::open(&page.0).ok()?)));
    good.max_by_key(|(_, saved)| saved.revision())
}

fn boot(flash: &Flash) -> Result<Sensor, Box<dyn Error>> {
    if let Some((_, saved)) = newest(flash) {
        return Ok(saved.restore([0.0; MEMORY])?);
    }
    let kernel = Kernel::parse("rbf(l=20) + white(v=1e-3)")?;
    let factory = Gp::new(&kernel).fit::<f32>([0, 25, 50], [0.3, 0.1, -0.2])?;
    Ok(Window::new(POINTS).start(&factory, [0.0; MEMORY])?)
}

/// Saves, unless the power fails after so many bytes.
fn save(sensor: &Sensor, flash: &mut Flash, power_lasts: usize) -> Result<(), Box<dyn Error>> {
    let mut bytes = [0; SLOT];
    let written = sensor.save(&mut bytes)?.min(power_lasts);
    let spare = newest(flash).map_or(0, |(slot, _)| 1 - slot);
    flash[spare].0.fill(0xff);
    flash[spare].0[..written].copy_from_slice(&bytes[..written]);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut flash = [Aligned([0xff; SLOT]); 2];
    for (celsius, offset, power_lasts) in
        [(10, 0.25, SLOT), (40, -0.1, SLOT), (60, -0.3, 500), (30, 0.05, SLOT)]
    {
        let mut sensor = boot(&flash)?;
        let before = sensor.revision();
        sensor.learn(celsius, offset)?;
        save(&sensor, &mut flash, power_lasts)?;

        let after = boot(&flash)?.revision();
        assert_eq!(after, if power_lasts == SLOT { sensor.revision() } else { before });
        println!("saved revision {}, and woke with revision {after}", sensor.revision());
    }
    Ok(())
}

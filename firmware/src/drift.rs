//! A drifting sensor, which the desktop and the device both follow.

pub const WINDOW: usize = 56;
pub const BASIS: usize = 20;
pub const FORGET: f32 = 0.98;
pub const SAMPLES: u16 = 600;
pub const PROBES: [[f32; 2]; 3] = [[-1.5, 0.5], [0.2, -0.7], [1.4, 0.0]];

/// The factory's curve, which drifts by 0.3.
pub fn sensor([a, b]: [f32; 2], step: u16) -> f32 {
    2.0 + 0.3 * a - 0.1 * a * a + 0.05 * b + 0.3 * (f32::from(step) / 300.0).min(1.0)
}

/// Each point, its reading, and whether that is a glitch.
pub fn samples() -> impl Iterator<Item = ([f32; 2], f32, bool)> {
    (0..SAMPLES).map(|step| {
        let point =
            [f32::from(step * 37 % 101) / 25.0 - 2.0, f32::from(step * 11 % 29) / 14.0 - 1.0];
        match step % 100 {
            50 => (point, -200.0, true),
            75 => (point, f32::NAN, true),
            _ => (point, sensor(point, step), false),
        }
    })
}

//! The geometry of a convolution. Images are row-major, with channels last.

use alloc::vec::Vec;

use crate::syntax::{Call, Value};

/// The rows and columns of an image, and of the filter that slides over it.
#[derive(Clone, Copy)]
pub struct Image {
    size: [usize; 2],
    filter: [usize; 2],
}

impl Image {
    pub const ONE_PIXEL: Self = Self { size: [1, 1], filter: [1, 1] };

    pub fn new(call: Call<'_>) -> Option<Self> {
        let first_two = |name| match call.get(name)? {
            Value::List(mut sides) => {
                Some([sides.next()?, sides.next()?].map(|n| n.value as usize))
            }
            _ => None,
        };
        let size = first_two("shape")?;
        let square = || {
            let side = call.number("filter")? as usize;
            Some(size.map(|len| if len == 1 { 1 } else { side }))
        };
        Some(Self { size, filter: first_two("filter").or_else(square)? })
    }

    pub fn pixels(self) -> usize {
        self.size[0] * self.size[1]
    }

    pub fn area(self) -> usize {
        self.filter[0] * self.filter[1]
    }

    /// For each pixel of each image, the channels under the filter there, with zeros off the edge.
    pub fn patches(self, images: &[f64], channels: usize) -> Vec<f64> {
        let ([height, width], [rows, columns]) = (self.size, self.filter);
        let mut patches = Vec::with_capacity(images.len() * self.area());
        for image in images.chunks_exact(self.pixels() * channels) {
            for pixel in 0..self.pixels() {
                for tap in 0..self.area() {
                    let row = (pixel / width + tap / columns).wrapping_sub(rows / 2);
                    let column = (pixel % width + tap % columns).wrapping_sub(columns / 2);
                    if row < height && column < width {
                        patches.extend(&image[(row * width + column) * channels..][..channels]);
                    } else {
                        patches.resize(patches.len() + channels, 0.0);
                    }
                }
            }
        }
        patches
    }

    /// Each image's channels, averaged over its pixels.
    pub fn averages(self, images: &[f64], channels: usize) -> Vec<f64> {
        let pixels = self.pixels();
        let average = |image: &[f64], channel: usize| {
            image[channel..].iter().step_by(channels).sum::<f64>() / pixels as f64
        };
        let images = images.chunks_exact(pixels * channels);
        images.flat_map(|image| (0..channels).map(move |channel| average(image, channel))).collect()
    }
}

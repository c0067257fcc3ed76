//! From labels to the targets of a regression.

use crate::kernel::{Coordinate, Origin};
use crate::{Error, Inputs, Point};

/// The most classes that a classifier may have.
pub const MAX_CLASSES: usize = 1024;

/// A target for each class: 1 for the row's own and 0 for the rest, less their average.
///
/// Labels are whole numbers from 0 to below [`MAX_CLASSES`], and the largest sets the number of
/// classes. Any other is an [`Error::Target`]. Use these targets to
/// [train](crate::train) a classifier's kernel.
///
/// ```
/// use picogp::{Point, classify::one_hot};
///
/// let first = one_hot([3, 0, 1, 2])?.into_iter().next().unwrap();
/// assert_eq!((first.inputs(), first.input(0), first.input(3)), (4, -0.25, 0.75));
/// # Ok::<(), picogp::Error>(())
/// ```
pub fn one_hot(
    labels: impl Inputs,
) -> Result<impl ExactSizeIterator<Item = impl Point<Coordinate = f32>> + Clone, Error> {
    targets(labels, 0)
}

/// The targets for at least so many classes.
pub(super) fn targets(
    labels: impl Inputs,
    mut classes: usize,
) -> Result<impl ExactSizeIterator<Item = Targets> + Clone, Error> {
    let (labels, is_given) = (labels.into_iter(), classes > 1);
    let (mut least, rows) = (MAX_CLASSES, labels.len());
    for (row, label) in labels.clone().enumerate() {
        Error::check_length("labels in each row", 1, label.inputs())?;
        let class = class_of(&label).ok_or(Error::Target(row))?;
        (least, classes) = (least.min(class), classes.max(class + 1));
    }
    if rows == 0 {
        return Err(Error::NoPoints);
    }
    if least + 1 == classes && !is_given {
        return Err(Error::Length { of: "classes or more", expected: 2, found: 1 });
    }
    let average = 1.0 / classes as f32;
    Ok(labels.map(move |label| Targets { class: class_of(&label).unwrap_or(0), classes, average }))
}

fn class_of(label: &impl Point) -> Option<usize> {
    let label: f32 = label.input(0).offset_from(Origin::default());
    let class = label as usize;
    (class < MAX_CLASSES && class as f32 == label).then_some(class)
}

/// One row's targets, which take no memory.
#[derive(Clone, Copy)]
pub(super) struct Targets {
    pub class: usize,
    pub classes: usize,
    average: f32,
}

impl Point for Targets {
    type Coordinate = f32;

    fn inputs(&self) -> usize {
        self.classes
    }

    fn input(&self, class: usize) -> f32 {
        f32::from(class == self.class) - self.average
    }
}

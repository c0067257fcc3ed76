//! From hyperparameters to directions in which the program's steps change, and back.
//!
//! Each step has a direction for each of its trainable arguments. A separable kernel's list counts
//! as one, however long it is, so ARD costs O(d) a pair. Bare numbers need none: the derivative by
//! the logarithm of a factor is the weighted sum of what it multiplies.

use crate::gp::PointList;
use crate::kernel::{
    Arguments, Arrangement, Formula, Function, Panel, Points, Program, Step, TILE, Tangent,
    embed_slopes, padded, with_formula,
};
use crate::num::{Dual, Real, Simd, take};
use crate::syntax::{Argument, Call, Expr, Form, Given, Kind, Parameter, Takes, Value};

/// One direction of one step.
#[derive(Clone, Copy)]
struct Direction {
    /// What moves. A step with nothing to train has one still direction, to sum its values.
    argument: Option<&'static Argument>,
    /// Which item of a list moves, if not all.
    item: Option<usize>,
    by_feature: bool,
}

const STILL: Direction = Direction { argument: None, item: None, by_feature: false };

impl Direction {
    /// The strips of sums that it takes, in a step with so many features.
    fn sums(self, features: usize) -> usize {
        1 + if self.by_feature { features } else { 1 }
    }
}

/// An argument's numbers, with their places if they are a list.
fn items(value: Value<'_>) -> impl Iterator<Item = (Option<usize>, Parameter)> + Clone {
    let (one, list) = match value {
        Value::One(number) => (Some((None, number)), None),
        Value::List(list) => (None, Some(list)),
        Value::Ard | Value::Word(_) => (None, None),
    };
    one.into_iter()
        .chain(list.into_iter().flatten().enumerate().map(|(i, number)| (Some(i), number)))
}

fn directions(call: Call<'_>) -> impl Iterator<Item = Direction> {
    let separable = with_formula!(call.kind(), F => F::SEPARABLE);
    let moving = call.arguments().filter(|(argument, _)| argument.is_real()).flat_map(
        move |(argument, value)| {
            let by_feature = separable && argument.takes == Takes::PerInput;
            let trainable = items(value).filter(|(_, number)| number.is_trainable());
            let direction = move |(item, _): (Option<usize>, _)| Direction {
                argument: Some(argument),
                item: item.filter(|_| !by_feature),
                by_feature,
            };
            trainable.take(if by_feature { 1 } else { usize::MAX }).map(direction)
        },
    );
    moving.chain((call.expr().parameter_count() == 0).then_some(STILL))
}

fn kernel_calls(expr: Expr<'_>) -> impl Iterator<Item = Call<'_>> {
    expr.calls().filter(|call| call.kind() != Kind::White)
}

/// A call's arguments, with the slope of a logarithm on what a direction moves.
struct Seeded<'a>(Given<'a>, Direction);

impl<T: Real> Arguments<Dual<T>> for Seeded<'_> {
    fn inputs(&self) -> usize {
        self.0.inputs
    }

    fn count(&self, argument: &Argument) -> usize {
        self.0.call.count(argument)
    }

    fn function(&self) -> Option<Function> {
        self.0.call.custom()
    }

    fn at(&self, argument: &Argument, input: usize) -> Dual<T> {
        let Self(given, Direction { argument: moved, item, .. }) = self;
        let value: T = given.at(argument, input);
        let moves = moved.is_some_and(|moved| moved.name == argument.name)
            && item.is_none_or(|item| item == input);
        Dual([value, if moves { value } else { T::ZERO }])
    }
}

/// Every direction's slopes at every point.
///
/// They lie in one run of records: the step's number, whether by feature, the slopes of its
/// constants, and tiles of the slopes of its features.
#[derive(Clone, Copy)]
pub struct Slopes<'a, T> {
    records: &'a [T],
    points: usize,
}

/// The room that a kernel's directions need.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub records: usize,
    /// Strips of sums.
    pub sums: usize,
}

impl Room {
    pub fn new(expr: Expr<'_>, steps: usize, inputs: usize, points: usize) -> Self {
        // Any step may be a constant, with one still direction.
        let mut room = Self { records: 2 * steps, sums: 2 * steps };
        for call in kernel_calls(expr) {
            let (constants, features) = Given { call, inputs: call.inputs(inputs).len() }.sizes();
            for direction in directions(call) {
                let record = padded(points).saturating_mul(features).saturating_add(2 + constants);
                room.records = room.records.saturating_add(record);
                room.sums += direction.sums(features);
            }
        }
        room
    }
}

impl<'a, T: Real> Slopes<'a, T> {
    /// `duals` is room for one step's constants, features and inputs as dual numbers.
    pub fn new(
        expr: Expr<'_>,
        program: Program<'_, T>,
        (points, embedded): (impl PointList, Points<'_, T>),
        memory: &'a mut [T],
        duals: &mut [T],
    ) -> Self {
        let (mut calls, mut rest) = (kernel_calls(expr), &mut *memory);
        for (index, step) in program.steps().filter(|step| step.kind().is_some()).enumerate() {
            // A step that sees no inputs is a bare number.
            let call = if step.columns().len() > 0 { calls.next() } else { None };
            for direction in
                call.into_iter().flat_map(directions).chain(call.is_none().then_some(STILL))
            {
                take(&mut rest, 2)
                    .copy_from_slice(&[index, direction.by_feature.into()].map(T::from_word));
                let record = take(
                    &mut rest,
                    step.constants.len() + padded(points.len()) * step.features().len(),
                );
                if let Some(call) = call {
                    let arguments = Seeded(Given { call, inputs: step.columns().len() }, direction);
                    write_record(
                        &step,
                        &arguments,
                        (points.clone(), embedded),
                        record,
                        Dual::from_pairs(duals),
                    );
                }
            }
        }
        let unused = rest.len();
        Self { records: &memory[..memory.len() - unused], points: points.len() }
    }

    /// Adds each direction's weighted values and slopes, on a panel from `start` on, to its strips.
    pub fn accumulate(
        self,
        (simd, program): (Simd, Program<'_, T>),
        (panel, start): (Panel<'_, T>, usize),
        weights: &[T],
        tape: &mut [T],
        mut sums: &mut [T],
    ) {
        let mut records = self.records;
        program.weigh_steps(simd, (&panel, start), weights, tape, |index, step, weights| {
            while let [owner, by_feature, rest @ ..] = records
                && owner.to_word() == index
            {
                let (features, by_feature) = (step.features().len(), by_feature.to_word() == 1);
                let (constants, rest) = rest.split_at(step.constants.len());
                let tiles;
                (tiles, records) = rest.split_at(padded(self.points) * features);
                let slopes = Points::new(tiles, features, self.points);
                let tangent = Tangent {
                    features: Panel { rows: slopes, lanes: slopes, ..panel },
                    constants,
                    by_feature,
                };
                let own = take(
                    &mut sums,
                    Direction { by_feature, ..STILL }.sums(features) * simd.width::<T>(),
                );
                step.add_slopes(
                    simd,
                    (panel.narrow(step.features()), start),
                    &tangent,
                    weights,
                    own,
                );
            }
        });
    }
}

fn write_record<T: Real>(
    step: &Step<'_, T>,
    arguments: &Seeded<'_>,
    (points, embedded): (impl PointList, Points<'_, T>),
    record: &mut [T],
    mut duals: &mut [Dual<T>],
) {
    let (kind, features) = (arguments.0.call.formula(), step.features().len());
    let [constants, own, scales] =
        [step.constants.len(), features, arguments.0.inputs].map(|len| take(&mut duals, len));
    let mut places = constants.iter_mut();
    with_formula!(kind, F => {
        F::constants(arguments, &mut |constant| places.next().into_iter().for_each(|place| *place = constant));
        scales.iter_mut().enumerate().for_each(|(seen, scale)| *scale = F::input_scale(arguments, seen));
    });
    for Dual([value, slope]) in &mut *scales {
        *slope = if *value > T::ZERO { *slope / *value } else { T::ZERO };
    }

    record.fill(T::ZERO);
    let (constant_slopes, tiles) = record.split_at_mut(constants.len());
    constant_slopes.iter_mut().zip(&*constants).for_each(|(to, constant)| *to = constant.slope());
    let rows = tiles.as_chunks_mut::<TILE>().0;
    if with_formula!(kind, F => F::INPUTS_ARE_FEATURES) {
        for (index, tile) in rows.chunks_exact_mut(features.max(1)).enumerate() {
            let own = &embedded.tile(index)[step.features()];
            for ((row, own), scale) in tile.iter_mut().zip(own).zip(&*scales) {
                *row = own.map(|feature| feature * scale.slope());
            }
        }
        return;
    }
    for (index, point) in points.enumerate() {
        embed_slopes(
            step,
            constants,
            &point,
            |seen, input| Dual([input, input * scales[seen].slope()]),
            own,
        );
        rows[index / TILE * features..]
            .iter_mut()
            .zip(&*own)
            .for_each(|(row, feature)| row[index % TILE] = feature.slope());
    }
}

/// Reads the directions' totals in order, and hands them out to the hyperparameters.
pub struct Collector<'a, T> {
    pub totals: &'a [T],
    pub inputs: usize,
    /// The derivative by the noise variance that all rows share.
    pub by_noise: T,
}

impl<T: Real> Collector<'_, T> {
    /// Writes the derivative by the logarithm of each of an expression's parameters.
    /// Returns that by the logarithm of its whole value.
    pub fn collect(&mut self, expr: Expr<'_>, mut gradient: &mut [T]) -> T {
        let is_number = |factor: Expr<'_>| matches!(factor.form(), Form::Constant(_));
        match expr.form() {
            Form::Constant(_) => {
                let whole = self.next(STILL, 0)[0];
                gradient.fill(whole);
                whole
            }
            Form::Call(call) => self.call(call, gradient),
            Form::Power(base, power) => {
                self.collect(base, gradient) / T::from_count(power as usize)
            }
            Form::Sum(terms) => terms.fold(T::ZERO, |sum, term| {
                sum + self.collect(term, take(&mut gradient, term.parameter_count()))
            }),
            Form::Product(factors) => {
                let (mut whole, mut rest) = (None, &mut *gradient);
                for factor in factors.clone() {
                    let own = take(&mut rest, factor.parameter_count());
                    if !is_number(factor) {
                        whole = Some(self.collect(factor, own));
                    }
                }
                let whole = whole.unwrap_or_else(|| self.next(STILL, 0)[0]);
                for factor in factors {
                    let own = take(&mut gradient, factor.parameter_count());
                    if is_number(factor) {
                        own.fill(whole);
                    }
                }
                whole
            }
        }
    }

    fn call(&mut self, call: Call<'_>, gradient: &mut [T]) -> T {
        if let Some(noise) = call.expr().noise::<T>() {
            gradient.fill(self.by_noise * noise);
            return T::ZERO;
        }
        let given = Given { call, inputs: call.inputs(self.inputs).len() };
        let (features, mut gradient, mut whole) = (given.sizes().1, gradient.iter_mut(), T::ZERO);
        let sum = |totals: &[T]| totals.iter().fold(T::ZERO, |sum, &total| sum + total);
        for direction in directions(call) {
            let totals = self.next(direction, features);
            let slopes = &totals[1..];
            whole = totals[0];
            let value = direction.argument.and_then(|argument| call.get(argument.name));
            let moved = value.into_iter().flat_map(items).filter(|&(item, number)| {
                number.is_trainable() && (direction.by_feature || item == direction.item)
            });
            for ((item, _), out) in moved.zip(&mut gradient) {
                let run = features / given.inputs;
                *out = sum(item
                    .filter(|_| direction.by_feature)
                    .map_or(slopes, |item| &slopes[item * run..][..run]));
            }
        }
        whole
    }
}

impl<'a, T> Collector<'a, T> {
    fn next(&mut self, direction: Direction, features: usize) -> &'a [T] {
        let own;
        (own, self.totals) = self.totals.split_at(direction.sums(features));
        own
    }
}

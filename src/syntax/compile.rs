//! From a tree to a program, for a given number of inputs.

use super::{Call, Cause, Expr, Form, Given, Kind, Operands, Span, SyntaxError, Value};
use crate::kernel::{
    Activation, Column, DIMS, Formula, Header, InputCounts, LEADING, Mode, Network, Origin, Shape,
    with_formula,
};
use crate::num::{Real, SCRATCH_LIMIT};

/// What compiling produced.
#[derive(Clone, Copy)]
pub struct Compiled {
    /// The numbers in the program.
    pub len: usize,
    pub shape: Shape,
    /// The numbers of stack that one pair takes on its way through a network.
    pub scratch: usize,
}

/// How inputs are measured before a kernel sees them.
pub trait Frame<T> {
    /// An input's origin, and what it is then multiplied by. A stationary term allows any origin.
    fn axis(&self, input: usize, stationary: bool) -> (Origin<T>, T);
}

/// Inputs as they are.
impl<T: Real> Frame<T> for () {
    fn axis(&self, _: usize, _: bool) -> (Origin<T>, T) {
        (Origin::default(), T::ONE)
    }
}

/// Compiles into as much of `code` as there is, so that an empty slice measures the program.
pub fn compile<T: Real, const K: u32>(
    expr: Expr<'_>,
    inputs: usize,
    frame: &dyn Frame<T>,
    code: &mut [T],
) -> Result<Compiled, SyntaxError> {
    let shape = Shape::empty(inputs);
    let mut compiler =
        Compiler::<T, K> { frame, code, len: 0, shape, scratch: 0, term: 0, finite: true };
    let whole = Target { slot: 0, mode: Mode::Set, scale: T::ONE };
    for term in expr.summands() {
        if term.is_noise() {
            term.calls().try_for_each(|call| inputs_seen::<K>(call, inputs).map(drop))?;
            continue;
        }
        let mode = if compiler.term == 0 { Mode::Set } else { Mode::Add };
        compiler.expression(term, Target { mode, ..whole })?;
        compiler.term += 1;
    }
    if compiler.term == 0 {
        compiler.constant(Target { scale: T::ZERO, ..whole });
    }
    Ok(Compiled { len: compiler.len, shape: compiler.shape, scratch: compiler.scratch })
}

struct Compiler<'a, T, const K: u32> {
    frame: &'a dyn Frame<T>,
    code: &'a mut [T],
    len: usize,
    shape: Shape,
    scratch: usize,
    term: usize,
    /// Whether every number so far is.
    finite: bool,
}

/// Where a value is to go, and what it is multiplied by on the way.
#[derive(Clone, Copy)]
struct Target<T> {
    slot: usize,
    mode: Mode,
    scale: T,
}

impl<T: Real> Target<T> {
    /// The next slot up, for a value that must be finished before it comes here.
    fn above(self) -> Self {
        Self { slot: self.slot + 1, mode: Mode::Set, scale: T::ONE }
    }

    fn header(self, kind: Option<Kind>) -> Header<T> {
        let Self { slot, mode, scale } = self;
        Header { kind, mode, slot, term: 0, scale, constants: 0, inputs: 0, features: 0 }
    }
}

impl<T: Real, const K: u32> Compiler<'_, T, K> {
    fn expression(&mut self, expr: Expr<'_>, to: Target<T>) -> Result<(), SyntaxError> {
        let start = self.len;
        match expr.form() {
            Form::Constant(number) => {
                self.constant(Target { scale: to.scale * T::from_f64(number.value), ..to });
            }
            Form::Call(call) => self.call(call, to)?,
            Form::Power(base, power) => self.by_way_of_next_slot(base, power, to)?,
            Form::Sum(_) if to.mode == Mode::Multiply => self.by_way_of_next_slot(expr, 1, to)?,
            Form::Sum(terms) => {
                for term in terms {
                    let mode = if self.len > start { Mode::Add } else { to.mode };
                    self.expression(term, Target { mode, ..to })?;
                }
            }
            Form::Product(factors) => self.product(expr, factors, to)?,
        }
        if self.finite { Ok(()) } else { Err(overflow::<T>(expr.span())) }
    }

    /// Bare numbers become the scale of the first other factor.
    fn product(
        &mut self,
        whole: Expr<'_>,
        factors: Operands<'_>,
        mut to: Target<T>,
    ) -> Result<(), SyntaxError> {
        let number = |factor: &Expr<'_>| match factor.form() {
            Form::Constant(number) => Some(T::from_f64(number.value)),
            _ => None,
        };
        let kernels = factors.clone().filter(|factor| number(factor).is_none());
        let count = kernels.clone().count();
        if count > 1 && to.mode == Mode::Add {
            return self.by_way_of_next_slot(whole, 1, to);
        }
        factors.filter_map(|factor| number(&factor)).for_each(|number| to.scale *= number);
        if !to.scale.is_finite() {
            return Err(overflow::<T>(whole.span()));
        }
        if count == 0 {
            self.constant(to);
        }
        for factor in kernels {
            self.expression(factor, to)?;
            to = Target { mode: Mode::Multiply, scale: T::ONE, ..to };
        }
        Ok(())
    }

    fn by_way_of_next_slot(
        &mut self,
        expr: Expr<'_>,
        power: u32,
        to: Target<T>,
    ) -> Result<(), SyntaxError> {
        self.expression(expr, to.above())?;
        self.header(Header { constants: 1, ..to.header(None) });
        self.emit(&[T::from_count(power as usize)]);
        Ok(())
    }

    /// The constant `to.scale` is an rbf of no inputs.
    fn constant(&mut self, to: Target<T>) {
        self.header(to.header(Some(Kind::Rbf)));
    }

    #[inline(never)]
    fn call(&mut self, call: Call<'_>, to: Target<T>) -> Result<(), SyntaxError> {
        let Some(kind) = call.formula().linked::<K>() else { return Ok(()) };
        let given = Given { call, inputs: inputs_seen::<K>(call, self.shape.inputs)? };
        let ((constants, features), inputs) = (given.sizes::<K>(), given.inputs);
        if kind.is_network() {
            let scratch =
                given.network_scratch::<K>().map_err(|cause| cause.at(call.expr().span()))?;
            self.scratch = self.scratch.max(scratch);
        }
        self.header(Header { constants, inputs, features, ..to.header(Some(kind)) });
        with_formula!(kind, F => F::constants::<T>(&given, &mut |constant| self.emit(&[constant])));

        for (seen, input) in call.inputs(given.inputs).enumerate() {
            let is_count = seen == 0 && with_formula!(kind, F => F::starts_with_count(&given));
            let frame = if is_count { &() } else { self.frame };
            let (origin, unit) = frame.axis(input, with_formula!(kind, F => F::STATIONARY));
            let scale = unit * with_formula!(kind, F => F::input_scale::<T>(&given, seen));
            self.emit(&Column { input, origin, scale }.encode());
        }
        Ok(())
    }

    fn header(&mut self, header: Header<T>) {
        let header = Header { term: self.term, ..header };
        self.shape.extend(&header);
        self.emit(&header.encode());
    }

    fn emit(&mut self, numbers: &[T]) {
        for &number in numbers {
            self.finite &= number.is_finite();
            if let Some(place) = self.code.get_mut(self.len) {
                *place = number;
            }
            self.len += 1;
        }
    }
}

impl Given<'_> {
    /// How many constants its step has, and how many features.
    pub fn sizes<const K: u32>(&self) -> (usize, usize) {
        let Some(kind) = self.call.formula().linked::<K>() else { return (0, 0) };
        let leading = self.leading::<K>();
        with_formula!(kind, F => {
            (F::constant_count(&leading, self.inputs), F::features(&leading, self.inputs))
        })
    }

    fn leading<const K: u32>(&self) -> heapless::Vec<f32, LEADING> {
        let mut leading = heapless::Vec::new();
        let keep = &mut |constant| _ = leading.push(constant);
        if let Some(kind) = self.call.formula().linked::<K>() {
            with_formula!(kind, F => F::constants(self, keep));
        }
        leading
    }

    /// The scratch that a network takes, having checked that it can run.
    fn network_scratch<const K: u32>(&self) -> Result<usize, Cause> {
        let network = Network::decode(&self.leading::<K>());
        if network.activation == Activation::Custom && self.call.function().is_none() {
            return Err(Cause::NoActivation);
        }
        match network.scratch_len() {
            needed if needed > SCRATCH_LIMIT => Err(Cause::Scratch { needed: needed as u32 }),
            needed => Ok(needed),
        }
    }
}

fn overflow<T: Real>(span: Span) -> SyntaxError {
    Cause::Overflow(T::PRECISION).at(span)
}

/// How many of the data's inputs a call sees, having checked its `dims` and lists against them.
fn inputs_seen<const K: u32>(call: Call<'_>, inputs: usize) -> Result<usize, SyntaxError> {
    let mut seen = inputs;
    if let Some(Value::List(dims)) = call.get(DIMS.name) {
        seen = dims.len();
        if let Some((_, node)) =
            dims.clone().zip(dims.0).find(|(dim, _)| dim.value as usize >= inputs)
        {
            return Err(Cause::NoSuchInput { inputs: inputs as u32 }.at(node.span()));
        }
    }
    let InputCounts { least, step } = call.input_counts::<K>();
    if seen.checked_sub(least).is_none_or(|more| more.checked_rem(step).unwrap_or(more) > 0) {
        let [least, step, inputs] = [least, step, seen].map(|count| count as u32);
        return Err(Cause::InputCount { least, step, inputs }.at(call.expr().span()));
    }
    match call.lists().find(|(_, list)| list.len() != seen) {
        Some((span, list)) => {
            Err(Cause::ListLength { values: list.len() as u32, inputs: seen as u32 }.at(span))
        }
        None => Ok(seen),
    }
}

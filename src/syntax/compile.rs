//! From a tree to a program, for a given number of inputs.

use super::{Call, Cause, Expr, Form, Given, Kind, Operands, Span, SyntaxError, Value};
use crate::kernel::formulas::Category;
use crate::kernel::{
    ALL_KERNELS, Activation, Column, DIMS, Formula, Header, InputCounts, LEADING, Mode, Network,
    Origin, Shape, with_formula,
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
    /// An input's origin, and what it is then multiplied by. A stationary term allows any origin,
    /// and any term may ask to `standardize`.
    fn axis(&self, input: usize, stationary: bool, standardize: bool) -> (Origin<T>, T);
}

/// Inputs as they are.
impl<T: Real> Frame<T> for () {
    fn axis(&self, _: usize, _: bool, _: bool) -> (Origin<T>, T) {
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
    let mut compiler = Compiler::<T, K> {
        frame,
        code,
        len: 0,
        shape,
        scratch: 0,
        term: 0,
        finite: true,
        mistake: None,
    };
    let whole = Target { slot: 0, mode: Mode::Set, scale: T::ONE };
    for term in expr.summands() {
        if term.is_noise() {
            if let Form::Call(call) = term.form() {
                compiler.inputs_seen(call);
            }
            continue;
        }
        let mode = if compiler.term == 0 { Mode::Set } else { Mode::Add };
        compiler.expression(term, Target { mode, ..whole });
        compiler.term += 1;
    }
    if compiler.term == 0 {
        compiler.constant(Target { scale: T::ZERO, ..whole });
    }
    let Compiler { len, shape, scratch, mistake, .. } = compiler;
    mistake.map_or(Ok(Compiled { len, shape, scratch }), Err)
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
    /// The first that was found.
    mistake: Option<SyntaxError>,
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
    fn expression(&mut self, expr: Expr<'_>, to: Target<T>) {
        let start = self.len;
        match expr.form() {
            Form::Constant(number) => {
                self.constant(Target { scale: to.scale * T::from_f64(number.value), ..to });
            }
            Form::Call(call) => self.call(call, to),
            Form::Power(base, power) => self.by_way_of_next_slot(base, power, to),
            Form::Sum(_) if to.mode == Mode::Multiply => self.by_way_of_next_slot(expr, 1, to),
            Form::Sum(terms) => {
                for term in terms {
                    let mode = if self.len > start { Mode::Add } else { to.mode };
                    self.expression(term, Target { mode, ..to });
                }
            }
            Form::Product(factors) => self.product(expr, factors, to),
        }
        if !self.finite {
            self.fail(expr.span(), Cause::Overflow(T::PRECISION));
        }
    }

    /// Bare numbers become the scale of the first other factor.
    fn product(&mut self, whole: Expr<'_>, factors: Operands<'_>, mut to: Target<T>) {
        let (mut count, mut scale) = (0, to.scale);
        for factor in factors.clone() {
            match factor.form() {
                Form::Constant(number) => scale *= T::from_f64(number.value),
                _ => count += 1,
            }
        }
        if count > 1 && to.mode == Mode::Add {
            return self.by_way_of_next_slot(whole, 1, to);
        }
        to.scale = scale;
        if !to.scale.is_finite() {
            return self.fail(whole.span(), Cause::Overflow(T::PRECISION));
        }
        if count == 0 {
            self.constant(to);
        }
        for factor in factors.filter(|factor| !matches!(factor.form(), Form::Constant(_))) {
            self.expression(factor, to);
            to = Target { mode: Mode::Multiply, scale: T::ONE, ..to };
        }
    }

    fn by_way_of_next_slot(&mut self, expr: Expr<'_>, power: u32, to: Target<T>) {
        self.expression(expr, to.above());
        self.header(Header { constants: 1, ..to.header(None) });
        self.emit(&[T::from_count(power as usize)]);
    }

    /// The constant `to.scale` is an rbf of no inputs.
    fn constant(&mut self, to: Target<T>) {
        self.header(to.header(Some(Kind::Rbf)));
    }

    #[inline(never)]
    fn call(&mut self, call: Call<'_>, to: Target<T>) {
        let Some(kind) = call.formula().linked::<K>() else { return };
        let Some(inputs) = self.inputs_seen(call) else { return };
        let given = Given { call, inputs };
        let leading = given.leading::<K>();
        if kind.is_network() {
            let network = Network::decode(&leading);
            let (span, needed) = (call.expr().span(), network.scratch_len());
            if network.activation == Activation::Custom && call.custom().is_none() {
                return self.fail(span, Cause::NoActivation);
            }
            if needed > SCRATCH_LIMIT {
                return self.fail(span, Cause::Scratch { needed: needed as u32 });
            }
            self.scratch = self.scratch.max(needed);
        }
        let (constants, features) = kind.sizes(&leading, inputs);
        self.header(Header { constants, inputs, features, ..to.header(Some(kind)) });
        given.constants::<T, K>(&mut |constant| self.emit(&[constant]));

        for (seen, input) in call.inputs(inputs).enumerate() {
            let is_count = seen == 0 && with_formula!(kind, F => F::starts_with_count(&given));
            let is_category = call.kind() == Kind::Category;
            let frame = if is_count || is_category { &() } else { self.frame };
            let is_stationary = with_formula!(kind, F => F::STATIONARY);
            let (origin, unit) = frame.axis(input, is_stationary, call.standardizes());
            let scale = if is_category {
                Category::input_scale(&given, seen)
            } else {
                unit * with_formula!(kind, F => F::input_scale::<T>(&given, seen))
            };
            self.emit(&Column { input, origin, scale }.encode());
        }
    }

    /// How many of the data's inputs a call sees, if its `dims` and lists suit them.
    fn inputs_seen(&mut self, call: Call<'_>) -> Option<usize> {
        let checked = inputs_seen::<K>(call, self.shape.inputs);
        checked.map_err(|SyntaxError { span, cause }| self.fail(span, cause)).ok()
    }

    fn fail(&mut self, span: Span, cause: Cause) {
        self.mistake.get_or_insert(cause.at(span));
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
    pub fn sizes(&self) -> (usize, usize) {
        self.call.formula().sizes(&self.leading::<ALL_KERNELS>(), self.inputs)
    }

    /// Its first few constants, which decide its sizes.
    fn leading<const K: u32>(&self) -> [f32; LEADING] {
        let mut leading = [0.0; LEADING];
        let mut places = leading.iter_mut();
        self.constants::<f32, K>(&mut |constant| _ = places.next().map(|place| *place = constant));
        leading
    }

    #[inline(never)]
    fn constants<T: Real, const K: u32>(&self, emit: &mut dyn FnMut(T)) {
        if let Some(kind) = self.call.formula().linked::<K>() {
            with_formula!(kind, F => F::constants(self, emit));
        }
    }
}

fn inputs_seen<const K: u32>(call: Call<'_>, inputs: usize) -> Result<usize, SyntaxError> {
    let mut seen = inputs;
    if let Some(Value::List(dims)) = call.get(DIMS.name) {
        seen = dims.len();
        if let Some((_, node)) = dims.clone().zip(dims.0).find(|(dim, _)| dim.index() >= inputs) {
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

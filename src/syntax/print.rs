//! Canonical text, which parses back to the same tree.

use core::fmt::{self, Debug, Display, Formatter};

use super::parse::has_short_name;
use super::{Call, Expr, Form, Freedom, Kernel, Parameter, Value};

impl<const NODES: usize, const K: u32> Display for Kernel<NODES, K> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.root())
    }
}

impl<const NODES: usize, const K: u32> Debug for Kernel<NODES, K> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({self})")
    }
}

impl Display for Expr<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let within = |expr| Operand { expr, of: *self };
        match self.form() {
            Form::Constant(number) => write!(f, "{number}"),
            Form::Call(call) => write!(f, "{call}"),
            Form::Sum(terms) => join(f, " + ", terms.map(within)),
            Form::Product(factors) => join(f, " * ", factors.map(within)),
            Form::Power(base, power) => write!(f, "{}^{power}", within(base)),
        }
    }
}

/// An expression inside another, in parentheses unless it binds tighter.
struct Operand<'a> {
    expr: Expr<'a>,
    of: Expr<'a>,
}

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let tightness = |expr: Expr<'_>| match expr.form() {
            Form::Sum(_) => 0,
            Form::Product(_) => 1,
            Form::Power(..) => 2,
            Form::Constant(_) | Form::Call(_) => 3,
        };
        let Self { expr, of } = *self;
        if tightness(expr) > tightness(of) { write!(f, "{expr}") } else { write!(f, "({expr})") }
    }
}

impl Display for Call<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut arguments = self.arguments().peekable();
        if let Some((_, Value::Word(activation))) = arguments.peek()
            && has_short_name(self.kind(), activation)
        {
            write!(f, "{activation}_")?;
            arguments.next();
        }
        write!(f, "{}(", self.kind().name())?;
        for (i, (argument, value)) in arguments.enumerate() {
            write!(f, "{}{}={value}", if i > 0 { ", " } else { "" }, argument.name)?;
        }
        f.write_str(")")
    }
}

impl Display for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(number) => write!(f, "{number}"),
            Self::Ard => f.write_str("ard"),
            Self::Word(word) => f.write_str(word),
            Self::List(numbers) => {
                f.write_str("[")?;
                join(f, ", ", numbers.clone())?;
                f.write_str("]")
            }
        }
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let value = Shortest(self.value);
        match self.freedom {
            Freedom::Free => write!(f, "{value}"),
            Freedom::Fixed => write!(f, "fixed({value})"),
            Freedom::Bounded { low, high } => {
                write!(f, "bounded({value}, {}, {})", Shortest(low), Shortest(high))
            }
        }
    }
}

/// The fewest digits that read back exactly, with an exponent in place of a long run of zeros.
struct Shortest(f64);

impl Display for Shortest {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(value) = *self;
        if value == 0.0 || (1e-4..1e9).contains(&value) {
            write!(f, "{value}")
        } else {
            write!(f, "{value:e}")
        }
    }
}

fn join(f: &mut Formatter<'_>, between: &str, items: impl Iterator<Item: Display>) -> fmt::Result {
    items
        .enumerate()
        .try_for_each(|(i, item)| write!(f, "{}{item}", if i > 0 { between } else { "" }))
}

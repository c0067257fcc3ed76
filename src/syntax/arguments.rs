//! Parsing a kernel's arguments, and checking them against the catalogue.

use core::cmp::Ordering;

use super::ast::{Item, Operands, Written};
use super::nodes::rotate;
use super::parse::Parser;
use super::suggest::{choose, nearest};
use super::tokens::{Parsed, Token};
use super::{Argument, Cause, Freedom, Kind, Numbers, Parameter, Takes};
use crate::kernel::{DIMS, MAX_INPUTS};
use crate::num::Slices;

impl Parser<'_> {
    /// Parses up to and including the closing parenthesis, after any arguments from node `first` on.
    pub fn arguments(&mut self, kind: Kind, first: usize) -> Parsed {
        let mut closed = self.cursor.take(')');
        while !closed {
            self.argument(kind, first)?;
            closed = self.cursor.close(')', "`,` or `)`")?;
        }
        Ok(())
    }

    /// Parses one argument, and moves it to its place among those from node `first` on.
    fn argument(&mut self, kind: Kind, first: usize) -> Parsed {
        let mark = self.mark();
        let own = kind.arguments();
        let known = |rank: usize| own.get(rank).or((rank == own.len()).then_some(&DIMS));
        let find = |name: &str| {
            (0..)
                .map_while(known)
                .enumerate()
                .find(|(_, known)| known.name.eq_ignore_ascii_case(name))
        };
        let name = match self.cursor.token {
            Token::Name(name) if !self.at_parameter() && !self.cursor.at_word("ard") => name,
            Token::Name(_) | Token::Number(_) | Token::Symbol('[') => {
                return Err(self.cursor.fail(Cause::Unnamed(kind)));
            }
            _ => return Err(self.cursor.unexpected("an argument or `)`")),
        };
        let Some((rank, argument)) = find(name) else {
            let suggestion =
                nearest(name, &|rank| known(rank).map(|known| (known.name, known.also_known_as)));
            return Err(self.cursor.fail(Cause::UnknownArgument { kind, suggestion }));
        };

        let mut place = first;
        for earlier in Operands(self.nodes.part(first..)) {
            let Item::Argument(other, _) = earlier.0[0].item else { continue };
            match find(other.name).map(|(other, _)| other.cmp(&rank)) {
                Some(Ordering::Equal) => {
                    return Err(self.cursor.fail(Cause::Repeated(argument.name)));
                }
                Some(Ordering::Less) => place += earlier.0.len(),
                _ => {}
            }
        }

        self.cursor.advance();
        self.cursor.expect('=', "`=`")?;
        let written = self.value(argument)?;
        self.finish(mark, Item::Argument(argument, written))?;
        rotate(self.nodes.part_mut(place..), mark.node - place);
        Ok(())
    }

    fn value(&mut self, argument: &Argument) -> Parsed<Written> {
        let (first, start) = (self.nodes.len(), self.cursor.span.start);
        let at_list = self.cursor.token == Token::Symbol('[');
        let (len, form) = match argument.takes {
            Takes::Word(choices) => return self.word(choices),
            Takes::PerInput if self.cursor.at_word("ard") => {
                self.cursor.advance();
                return Ok(Written::Ard);
            }
            Takes::PerInput if at_list => (None, "a list"),
            Takes::FilterShape if at_list => (Some(2), "a number or `[rows, columns]`"),
            Takes::ImageShape => (Some(3), "`[rows, columns, channels]`"),
            Takes::Inputs => (None, "a list of inputs, such as `[0, 2]`"),
            _ => return self.element(argument, first).map(|()| Written::One),
        };
        self.cursor.expect('[', form)?;
        let mut closed = false;
        while !closed {
            self.element(argument, first)?;
            closed = self.cursor.close(']', "`,` or `]`")?;
        }
        match len {
            Some(len) if len != self.nodes.len() - first => {
                Err(self.cursor.fail_since(start, Cause::Expected(form)))
            }
            _ => Ok(Written::List),
        }
    }

    fn word(&mut self, choices: &'static [&'static str]) -> Parsed<Written> {
        let typed = if let Token::Name(name) = self.cursor.token { name } else { "" };
        let place = choose(typed, choices).map_err(|cause| self.cursor.fail(cause))?;
        self.cursor.advance();
        Ok(Written::Word(place))
    }

    /// Parses one number of an argument whose numbers start at node `first`.
    fn element(&mut self, argument: &Argument, first: usize) -> Parsed {
        let mark = self.mark();
        let (min, max) = match argument.takes {
            Takes::Whole { min, max } => (min, max),
            Takes::Inputs => (0, MAX_INPUTS as u32 - 1),
            Takes::ImageShape | Takes::FilterShape | Takes::Word(_) => (1, MAX_INPUTS as u32),
            Takes::NonNegative => return self.parameter().map(drop),
            Takes::Positive | Takes::PerInput => {
                return (self.parameter()? > 0.0)
                    .ok_or_else(|| self.cursor.fail_since(mark.text, Cause::Zero(argument.name)));
            }
        };
        let whole = self.cursor.whole_number(min, max)?;
        if argument.takes == Takes::FilterShape && whole % 2 == 0 {
            return Err(self.cursor.fail_since(
                mark.text,
                Cause::Expected("an odd number, so that the filter has a middle"),
            ));
        }
        let number = Parameter { value: whole.into(), freedom: Freedom::Free };
        if argument.takes == Takes::Inputs
            && Numbers(self.nodes.part(first..)).any(|earlier| earlier.value == number.value)
        {
            return Err(self.cursor.fail_since(mark.text, Cause::RepeatedInput));
        }
        self.finish(mark, Item::Number(number))
    }

    pub fn at_parameter(&self) -> bool {
        matches!(self.cursor.token, Token::Number(_))
            || self.cursor.at_word("fixed")
            || self.cursor.at_word("bounded")
    }

    /// Parses a number, `fixed(…)` or `bounded(…)`, and returns its value.
    #[inline(never)]
    pub fn parameter(&mut self) -> Parsed<f64> {
        let mark = self.mark();
        let parameter = if self.cursor.at_word("fixed") {
            let [value] = self.numbers_of_word("the form `fixed(value)`")?;
            Parameter { value, freedom: Freedom::Fixed }
        } else if self.cursor.at_word("bounded") {
            let [value, low, high] =
                self.numbers_of_word("the form `bounded(value, low, high)`")?;
            if !(low..=high).contains(&value) {
                return Err(self.cursor.fail_since(mark.text, Cause::OutsideBounds));
            }
            Parameter { value, freedom: Freedom::Bounded { low, high } }
        } else {
            Parameter { value: self.cursor.number()?, freedom: Freedom::Free }
        };
        self.finish(mark, Item::Number(parameter)).map(|()| parameter.value)
    }

    /// Parses `word(a, b, …)`.
    fn numbers_of_word<const N: usize>(&mut self, form: &'static str) -> Parsed<[f64; N]> {
        self.cursor.advance();
        let mut numbers = [0.0; N];
        for (i, number) in numbers.iter_mut().enumerate() {
            self.cursor.expect(if i == 0 { '(' } else { ',' }, form)?;
            *number = self.cursor.number()?;
        }
        self.cursor.take(',');
        self.cursor.expect(')', form).map(|()| numbers)
    }
}

//! A stationary kernel, multiplied out into a sum of products.

use alloc::vec;
use alloc::vec::Vec;

use super::Refusal;
use crate::kernel::{Formula, Kind, Mode, Program, Step, with_formula};

const MOST_TERMS: usize = 64;
const MOST_FACTORS: usize = 16;

#[derive(Clone)]
pub struct Term<'a> {
    pub scale: f64,
    /// None in a constant.
    pub factors: Vec<Step<'a, f64>>,
}

impl Term<'_> {
    /// Whether it is a `linear` kernel alone, whose part of a mean is a plane.
    pub fn is_plane(&self) -> bool {
        matches!(self.factors[..], [step] if step.kind() == Some(Kind::Linear))
    }

    pub fn features(&self) -> usize {
        self.factors.iter().map(|step| step.features().len()).sum()
    }
}

type Expanded<'a> = Result<Vec<Term<'a>>, Refusal>;

pub fn expand(program: Program<'_, f64>) -> Expanded<'_> {
    let sum = program.walk(|step, slot: Option<Expanded<'_>>, base| {
        let [slot, base] = [slot, base].map(|terms| terms.unwrap_or(Ok(Vec::new())));
        Some(slot.and_then(|slot| apply(step, slot, &base?)))
    });
    let terms = sum.unwrap_or(Ok(Vec::new()))?;
    let mut factors = terms.iter().filter(|term| !term.is_plane()).flat_map(|term| &term.factors);
    let has_linear = factors.any(|step| step.kind() == Some(Kind::Linear));
    (!has_linear).ok_or(Refusal::NotStationary("linear")).map(|()| terms)
}

fn apply<'a>(step: &Step<'a, f64>, slot: Vec<Term<'a>>, base: &[Term<'a>]) -> Expanded<'a> {
    let mut value = vec![Term { scale: step.scale(), factors: Vec::new() }];
    match step.kind() {
        None => value = (0..step.power()).try_fold(value, |value, _| multiply(&value, base))?,
        Some(kind) if kind != Kind::Linear && !with_formula!(kind, F => F::STATIONARY) => {
            return Err(Refusal::NotStationary(kind.name()));
        }
        Some(_) if step.columns().len() > 0 => value[0].factors.push(*step),
        Some(_) => {}
    }
    match step.mode() {
        Mode::Set | Mode::Add => gather(slot.into_iter().chain(value)),
        Mode::Multiply => multiply(&slot, &value),
    }
}

fn multiply<'a>(left: &[Term<'a>], right: &[Term<'a>]) -> Expanded<'a> {
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
    gather(pairs.map(|(a, b)| {
        let mut factors = [&a.factors[..], &b.factors].concat();
        factors.sort_by_key(|step| step.features().start);
        Term { scale: a.scale * b.scale, factors }
    }))
}

/// Adds up the terms that have the same factors.
fn gather<'a>(terms: impl Iterator<Item = Term<'a>>) -> Expanded<'a> {
    let mut sum: Vec<Term<'a>> = Vec::new();
    for term in terms {
        let factors = || term.factors.iter().map(Step::features);
        match sum.iter_mut().find(|other| other.factors.iter().map(Step::features).eq(factors())) {
            Some(same) => same.scale += term.scale,
            None if term.factors.len() > MOST_FACTORS => {
                return Err(Refusal::TooMany { of: "factors in a term", limit: MOST_FACTORS });
            }
            None => sum.push(term),
        }
        if sum.len() > MOST_TERMS {
            return Err(Refusal::TooMany { of: "terms, once multiplied out", limit: MOST_TERMS });
        }
    }
    Ok(sum)
}

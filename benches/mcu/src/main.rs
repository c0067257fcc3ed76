//! Counts the instructions that picogp and its peers execute, and prints a row per workload.

#![no_std]
#![no_main]

mod c;
mod counter;
mod ours;
mod outcome;
mod problem;
mod with_nalgebra;

use board::{eprintln, exit, println};
use counter::print_row;
use outcome::Outcome;
use problem::{Data, Family};

#[cortex_m_rt::entry]
fn main() -> ! {
    counter::check();
    let data = Data::generate();
    eprintln!("Executed instructions, which are not cycles: n = 64, d = 4, f32.");
    println!("workload\tours\tbest_peer\tpeer_name\tratio");
    row("m4f-mean", Family::Rbf, &data, |outcome| outcome.mean);
    row("m4f-matern", Family::Matern, &data, |outcome| outcome.mean);
    row("m4f-nngp", Family::Nngp, &data, |outcome| outcome.mean);
    row("m4f-variance", Family::Rbf, &data, |outcome| outcome.variance);
    row("m4f-fit", Family::Rbf, &data, |outcome| outcome.fit);

    let (ours, plain) = (ours::update(&data), c::update(&data));
    assert!(ours.agrees_with(&plain), "m4f-update: picogp and hand-written C disagree");
    print_row("m4f-update", ours.fit, (plain.fit, "hand-written C"));

    let (parsed, fixed) = (ours::run(Family::Rbf, &data), ours::run_from_macro(&data));
    assert!(parsed.agrees_with(&fixed), "the parser and `kernel!` disagree");
    print_row("m4f-parsed-mean", parsed.mean, (fixed.mean, "picogp with kernel!"));
    print_row("m4f-parsed-variance", parsed.variance, (fixed.variance, "picogp with kernel!"));
    print_row("m4f-parsed-fit", parsed.fit, (fixed.fit, "picogp with kernel!"));
    exit(0)
}

fn row(workload: &str, family: Family, data: &Data, cost: fn(&Outcome) -> u32) {
    let ours = ours::run(family, data);
    let checked = |peer: &'static str, outcome: Outcome| {
        assert!(ours.agrees_with(&outcome), "{workload}: picogp and {peer} disagree");
        eprintln!("  {workload}: {peer} {}", cost(&outcome));
        (cost(&outcome), peer)
    };
    let plain = checked("hand-written C", c::PLAIN.run(family, data));
    let cmsis = checked("C + CMSIS-DSP", c::CMSIS.run(family, data));
    checked("nalgebra + libm", with_nalgebra::run(family, data));

    print_row(workload, cost(&ours), plain.min(cmsis));
}

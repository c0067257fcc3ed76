//! A wide survey through Rust, C and the program, at sizes that are not round.
//! `cargo build --release && cargo bench` runs it.
//!
//! Each row's throughput counts the arithmetic that its method needs, with a fused multiply-add as
//! one element. So rows compare with each other, and with the processor's peak.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

mod c;
mod cases;
mod program;
mod rust;

use std::time::Duration;

use cases::Case;
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};

struct Rows<'a>(BenchmarkGroup<'a, WallTime>);

impl<'a> Rows<'a> {
    fn new(criterion: &'a mut Criterion, name: String) -> Self {
        Self(criterion.benchmark_group(name))
    }

    fn time<R, E: std::fmt::Debug>(
        &mut self,
        name: &str,
        operations: usize,
        mut job: impl FnMut() -> Result<R, E>,
    ) {
        self.0.throughput(Throughput::Elements(operations as u64));
        self.0.bench_function(name, |bencher| bencher.iter(|| job().unwrap()));
    }
}

fn survey(criterion: &mut Criterion) {
    rust::text_and_files(criterion);
    for interface in [rust::calls::<f64>, rust::calls::<f32>, c::calls, program::commands] {
        Case::all().for_each(|case| interface(criterion, case));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(20))
        .measurement_time(Duration::from_millis(100));
    targets = survey
}
criterion_main!(benches);

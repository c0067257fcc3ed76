//! Races picogp against its peers and prints a row per workload. Arguments are name prefixes.

mod contender;
mod workload;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use contender::Contender;
use workload::Workload;

const LEAST_ROUNDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_secs(1);
/// A peer this far behind another peer cannot become the best, so it stops early.
const HOPELESS: f64 = 5.0;

fn main() -> Result<()> {
    let prefixes: Vec<String> = std::env::args().skip(1).collect();
    let mut workloads = Workload::all();
    workloads.retain(|w| prefixes.is_empty() || prefixes.iter().any(|p| w.name.starts_with(p)));
    ensure!(!workloads.is_empty(), "no workload starts with any of {prefixes:?}");

    eprintln!("Microseconds a call: one thread, f64, the best of several interleaved batches.");
    eprintln!("gprx refits from cached distances, and has no call for the mean alone.");
    println!("workload\tours\tbest_peer\tpeer_name\tratio");
    workloads.iter().try_for_each(race)
}

fn race(workload: &Workload) -> Result<()> {
    let name = &workload.name;
    let Some(problem) = workload.problem()? else {
        eprintln!("  {name}: skipped; pass `--data FOLDER`, where the folder holds concrete.csv");
        return Ok(());
    };
    let problem = serde_json::to_string(&problem)?;
    let start = |contender| Contender::start(contender, &problem);
    let mut ours = start("picogp")?;
    let mut peers = workload.peers().iter().copied().map(start).collect::<Result<Vec<_>>>()?;
    for peer in &peers {
        ensure!(
            agree(&ours.answer, &peer.answer, workload.tolerance()),
            "{name}: picogp and {} disagree",
            peer.name
        );
    }

    // Taking turns spreads a busy spell on the machine over all the contenders.
    let (mut rounds, begun) = (0, Instant::now());
    while rounds < LEAST_ROUNDS || begun.elapsed() < LEAST_TIME {
        ours.time_batch()?;
        let cutoff = HOPELESS * fastest(&peers).micros;
        for peer in peers.iter_mut().filter(|peer| rounds < 2 || peer.micros < cutoff) {
            peer.time_batch()?;
        }
        rounds += 1;
    }

    for peer in &peers {
        eprintln!("  {name}: {} {:.3}", peer.name, peer.micros);
    }
    let best = fastest(&peers);
    let ratio = best.micros / ours.micros;
    println!("{name}\t{:.3}\t{:.3}\t{}\t{ratio:.2}", ours.micros, best.micros, best.name);
    Ok(())
}

fn agree(ours: &[f64], theirs: &[f64], tolerance: f64) -> bool {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance;
    !ours.is_empty() && ours.len() == theirs.len() && ours.iter().zip(theirs).all(close)
}

fn fastest(peers: &[Contender]) -> &Contender {
    peers.iter().min_by(|a, b| a.micros.total_cmp(&b.micros)).expect("every workload has a peer")
}

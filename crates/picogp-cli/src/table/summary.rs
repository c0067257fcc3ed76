//! Telling the rows that sum up the others, by their numbers and their place.

/// The most rows of statistics under a table.
const MOST: usize = 12;
/// A sum shows itself by being so many times the largest of its terms.
const GROWTH: f64 = 2.5;

/// The places of the totals and the statistics among some rows, in which a missing number is NaN.
/// Each row has a name: the letters of its first word.
pub fn find(rows: &[&[f64]], names: &[String]) -> Vec<usize> {
    let (mut found, len) = (totals(rows), rows.len());
    let is_total = |at: usize| found.binary_search(&at).is_ok();
    let is_only = |at: usize| {
        !names[at].is_empty() && names.iter().filter(|&it| *it == names[at]).count() == 1
    };
    // The centre of a design is a mean too, but has no name of its own and no more digits than others.
    let usual = &rows[..(len / 2).min(100)];
    let is_fine =
        |(i, it): (usize, f64)| usual.iter().all(|row| decimals(it) > decimals(row[i]) + 1);
    let stands_out = |&at: &usize| is_only(at) || is_total(at) || cells(rows[at]).any(is_fine);
    let tail = (2..len).rev().take(MOST).take_while(stands_out).count();
    let first = (len - tail..len).find(|&start| {
        let above = |i| (0..start).filter(|&at| !is_total(at)).map(|at| rows[at][i]).collect();
        let is_among = |row, count| cells(row).all(|(i, it)| is_statistic(it, above(i), count));
        // Where other rows have no names of their own, any one statistic vouches for the rest.
        let vouches = !is_only(start - 1) && (start..len).all(is_only);
        let (end, telling) = if vouches { (start + 1, 10) } else { (len, 4) };
        let is_new = |row| cells(row).any(|(i, it)| it != rows[0][i]);
        (vouches || start > 2)
            && rows[start..end].iter().all(|row| is_among(row, 10))
            && rows[start..].iter().any(|row| is_new(row) && is_among(row, telling))
    });
    found.extend(first.unwrap_or(len)..len);
    found
}

fn cells(row: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    row.iter().copied().enumerate().filter(|(_, number)| !number.is_nan())
}

fn decimals(number: f64) -> usize {
    number.to_string().split_once('.').map_or(0, |(_, digits)| digits.len())
}

/// The rows, wherever they are, that add up all those above or those since the last such row.
fn totals(rows: &[&[f64]]) -> Vec<usize> {
    let empty = vec![[0.0; 2]; rows.first().map_or(0, |row| row.len())];
    let (mut found, mut runs) = (Vec::new(), [empty.clone(), empty.clone()]);
    for (at, row) in rows.iter().enumerate() {
        let is_total = |run: &Vec<[f64; 2]>| {
            cells(row).all(|(cell, it)| (it - run[cell][0]).abs() <= 1e-3 * it.abs())
                && cells(row).any(|(cell, it)| it.abs() > GROWTH * run[cell][1])
        };
        if cells(row).count() > 1 && runs.iter().any(is_total) {
            found.push(at);
            runs[0].clone_from(&empty);
            continue;
        }
        for run in &mut runs {
            cells(row).for_each(|(i, it)| run[i] = [run[i][0] + it, run[i][1].max(it.abs())]);
        }
    }
    found
}

/// Whether a number is one of so many of a column's statistics, to its last digit and to a hundredth
/// of the column's range. A true reading seldom is one of the first four.
fn is_statistic(number: f64, mut all: Vec<f64>, count: usize) -> bool {
    all.retain(|number| !number.is_nan());
    all.sort_unstable_by(f64::total_cmp);
    let &[least, .., most] = &all[..] else { return false };
    let (n, sum) = (all.len() as f64, all.iter().sum::<f64>());
    let variance = all.iter().map(|number| (number - sum / n).powi(2)).sum::<f64>() / (n - 1.0);
    let (sd, median) = (variance.sqrt(), all[(all.len() - 1) / 2].midpoint(all[all.len() / 2]));
    let (plain_sd, error) = (sd * (1.0 - 1.0 / n).sqrt(), sd / n.sqrt());
    let known = [sum, sum / n, sd, plain_sd, variance, error, median, least, most, n];
    let rounding = (0.5 * 0.1f64.powi(decimals(number) as i32)).min(0.01 * (most - least));
    known[..count].iter().any(|own| (number - own).abs() <= rounding + 1e-12 * own.abs())
}

//! A sign of life during long work, drawn only when standard error is a terminal.

use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Every bar goes here, so that a note can get past it.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A bar of so many steps, or a spinner if that is not known. It is erased when dropped.
pub fn bar(doing: &'static str, steps: Option<u64>) -> ProgressBar {
    let template = match steps {
        Some(_) => "{prefix} [{bar:30}] {percent}%, {eta} to go",
        None => "{spinner} {prefix} {elapsed}{msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::with_draw_target(steps, ProgressDrawTarget::hidden())
        .with_style(style.progress_chars("=> ").tick_chars("|/-\\ "))
        .with_prefix(doing)
        .with_finish(ProgressFinish::AndClear);
    if BARS.is_hidden() {
        return bar;
    }
    let bar = BARS.add(bar);
    bar.enable_steady_tick(Duration::from_millis(150));
    bar
}

/// Does some work of unknown length under a spinner.
pub fn during<R>(doing: &'static str, work: impl FnOnce() -> R) -> R {
    let _spinner = bar(doing, None);
    work()
}

/// Writes to the terminal with the bars out of the way.
pub fn without_bars(write: impl FnOnce()) {
    BARS.suspend(write);
}

//! The program as one part of a shell session.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::Desk;

fn start(desk: &Desk, line: &str) -> Child {
    desk.command(line)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn predict_answers_an_endless_pipe_and_is_quiet_when_its_reader_leaves() {
    let desk = Desk::with(&[("d.csv", "x,y\n0,4\n")]);
    desk.text("fit d.csv -o m --no-train");
    let mut child = start(&desk, "predict m - --mean-only");
    let mut input = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || {
        input.write_all(b"x\n").unwrap();
        while input.write_all("0.25\n".repeat(1000).as_bytes()).is_ok() {}
    });
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.take(2).map(Result::unwrap).collect::<Vec<_>>(), ["y_mean", "4.0"]);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    writer.join().unwrap();
}

#[cfg(unix)]
#[test]
fn an_interrupted_fit_leaves_the_old_model_and_nothing_else() {
    let desk = Desk::with(&[("m", "the old model")]);
    let mut child = start(&desk, "fit - -o m");
    let table = crate::generated("x,y", 3000, |i| format!("{i},{}", crate::hash(i))) + "1,\n";
    child.stdin.take().unwrap().write_all(table.as_bytes()).unwrap();
    // The note on the skipped row comes just before training.
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
    let interrupt = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    // A shell starts background jobs with interrupts ignored, and then this ends it.
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(desk.read("m"), b"the old model");
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 1);
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let desk = Desk::with(&[]);
    let (help, script) = (desk.text("--help"), desk.text("completions bash"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<&str> = listed
        .map_while(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(commands.contains(&"fit") && script.contains("--date-order"));
    for command in commands {
        let own = desk.text(&format!("{command} --help"));
        assert!(
            own.split_once("\nExample").unwrap().1.contains(&format!("picogp {command} ")),
            "{own}"
        );
    }
}

//! Logs as instruments and serial ports write them: each gives the clean one's model, or says why not.

use serde_json::json;

use crate::{Desk, hash};

const HEADER: &str = "adc,temp,bar\n";
const ROWS: usize = 24;

fn numbers(i: usize) -> [f64; 3] {
    let (x, round) = (i as f64, |number: f64| (number * 100.0).round() / 100.0);
    [300.0 + 37.0 * x, round(21.0 + 9.0 * hash(x)), round(110.0 + 3.0 * x + hash(x + 0.5))]
}

/// The readings, each written from its place and its cells.
fn rows(line: impl Fn(usize, [String; 3]) -> String) -> String {
    let cells = |[a, t, b]: [f64; 3]| [format!("{a}"), format!("{t:.2}"), format!("{b:.2}")];
    (0..ROWS).map(|i| line(i, cells(numbers(i))) + "\n").collect()
}

fn plain() -> String {
    rows(|_, cells| cells.join(","))
}

/// The readings, with some text before the middle one.
fn interrupted(text: &str) -> String {
    HEADER.to_owned()
        + &rows(|i, cells| if i == 12 { text } else { "" }.to_owned() + &cells.join(","))
}

/// A desk with the model of the clean log.
fn desk() -> Desk {
    let desk = Desk::with(&[("clean.csv", &format!("{HEADER}{}", plain()))]);
    desk.text("fit clean.csv -o clean --no-train --noise 1");
    desk
}

fn fit(options: &str) -> String {
    format!("fit log -o m --no-train --noise 1 {options}").trim().into()
}

#[track_caller]
fn assert_as_clean(log: &str, options: &str, skipped: usize) -> Desk {
    let desk = desk();
    desk.write("log", log);
    assert_eq!(desk.json(&fit(options))["skipped_rows"], skipped, "{log}");
    let [found, clean] =
        ["m", "clean"].map(|model| desk.text(&format!("predict {model} clean.csv")));
    assert_eq!(found, clean, "{log}");
    desk
}

#[track_caller]
fn assert_refused(log: impl AsRef<[u8]>, options: &str, message: &str) {
    let desk = Desk::with(&[]);
    desk.write("log", log);
    desk.assert_refuses(&fit(options), message);
}

/// For each row that `predict` prints, whether it has a result.
fn predicted(log: &str) -> Vec<bool> {
    let desk = desk();
    desk.write("log", log);
    desk.text("predict clean log").lines().skip(1).map(|row| row != ",,").collect()
}

fn all_but(count: usize, gap: usize) -> Vec<bool> {
    (0..count).map(|row| row != gap).collect()
}

#[test]
fn a_summary_is_told_by_its_numbers_and_its_place() {
    let sum = |rows: std::ops::Range<usize>| {
        [0, 1, 2].map(|c| rows.clone().map(|i| numbers(i)[c]).sum::<f64>())
    };
    let line = |name: &str, [a, t, b]: [f64; 3]| format!("{name}{a:.2},{t:.2},{b:.2}\n");
    let (total, mean) = (sum(0..ROWS), sum(0..ROWS).map(|sum| sum / ROWS as f64));
    let greatest = [0, 1, 2].map(|c| (0..ROWS).map(|i| numbers(i)[c]).fold(0.0, f64::max));
    let numbered = format!("id,{HEADER}{}", rows(|i, cells| format!("s{i},{}", cells.join(","))));
    let under = line("Größte,", greatest) + &line("Mittel,", mean) + "Quartil,500,19,127\n";
    let desk = assert_as_clean(&(numbered.clone() + &under), "--ignore id", 3);
    assert!(desk.notes(&fit("--ignore id")).contains("line 26 and 2 more: a summary"));

    let least = [0, 1, 2].map(|c| (0..ROWS).map(|i| numbers(i)[c]).fold(f64::MAX, f64::min));
    let extremes = line("Kleinste,", least) + &line("Größte,", greatest);
    assert_as_clean(&(numbered + &extremes), "--ignore id", 2);

    let name = |i: usize| ["Total", "Mean", "Sum"][i % 3];
    let named =
        format!("id,{HEADER}{}", rows(|i, cells| format!("{},{}", name(i), cells.join(","))));
    assert_as_clean(&named, "--ignore id", 0);
    assert_as_clean(&(named + &line("Moyenne,", mean)), "--ignore id", 1);
    assert_as_clean(&format!("{HEADER}{}Summe,1,2\n", plain()), "", 1);
    assert_as_clean(
        &format!("{HEADER}{}{},{},{}\n,,\n", plain(), mean[0], mean[1], mean[2]),
        "",
        1,
    );
    let groups = interrupted(&line("", sum(0..12))) + &line("", sum(12..ROWS)) + &line("", total);
    assert_as_clean(&groups, "", 3);

    // The centre of a design, a sum by chance, and a blank that repeats the first standard.
    for log in [
        "run,x,y\nr1,-1,2\nr2,1,4\nr3,0,3\n",
        "run,x,y\nann,1,2\nbob,2,4\ncy,3,6\n",
        "run,x,y\ns1,0,0\ns2,1,4\nblank,0,0\n",
    ] {
        assert_eq!(Desk::with(&[("log", log)]).json(&fit("--ignore run"))["points"], 3);
    }
}

#[test]
fn a_row_that_starts_with_a_hash_keeps_its_place() {
    let mark = |i: usize| if i.is_multiple_of(3) { "#" } else { "" };
    let ids =
        format!("id,{HEADER}{}", rows(|i, cells| format!("{}{i},{}", mark(i), cells.join(","))));
    assert_as_clean(&ids, "--ignore id", 0);
    assert_eq!(predicted(&ids), [true; ROWS]);
    for row in ["#######,20,130\n", "#700,20,130\n", "# 700,20,130\n", "700,####,130\n"] {
        assert_as_clean(&interrupted(row), "", 1);
        assert_eq!(predicted(&interrupted(row)), all_but(ROWS + 1, 12), "{row}");
    }
    for comment in ["# paused, for lunch\n", "##########\n", HEADER] {
        assert_as_clean(&interrupted(comment), "", 1);
        assert_eq!(predicted(&interrupted(comment)), [true; ROWS], "{comment}");
    }
    let dated = rows(|i, cells| format!("2024-03-{:02},{}", i + 1, cells.join(",")));
    assert_as_clean(&format!("day,{HEADER}{dated}#2024-03-30,1,2,3\n"), "--ignore day", 1);
}

#[test]
fn a_second_table_is_never_read_as_part_of_the_first() {
    let narrow = "adc,temp\n1,2\n3,4\n5,6\n";
    assert_refused(format!("{narrow}{HEADER}{}", plain()), "", "changes shape at line 5");
    for second in [narrow, "bar,temp,adc\n1,2,3\n", "a,b,c,d\n1,2,3,4\n"] {
        assert_refused(format!("{HEADER}{}{second}", plain()), "", "changes shape at line 26");
    }
    assert_as_clean(&format!("{narrow}{HEADER}{}", plain()), "--header 5", 0);
    assert_as_clean(&format!("{narrow}{HEADER}{}", plain()), "--target bar", 3);
    assert_refused(format!("7,8,9\n1,2,3\n{HEADER}{}", plain()), "--target bar", "at line 3");

    let named = format!("id,{HEADER}{}", rows(|i, cells| format!("s{i},{}", cells.join(","))));
    let earlier = "id,adc,temp\nr1,1,2\nr2,3,4\nr3,5,6\n";
    assert_refused(format!("{earlier}{named}"), "--ignore id", "changes shape at line 5");
    assert_as_clean(&format!("{earlier}{named}"), "--ignore id --target bar", 3);
}

#[test]
fn torn_lines_and_stray_text_are_skipped_while_they_are_few() {
    let whole = format!("{HEADER}{}", plain());
    let last = "1188,23.45,182.25";
    for torn in (1..last.len()).map(|end| &last[..end]) {
        assert_as_clean(&format!("{whole}{torn}"), "", 1);
    }
    assert_as_clean(whole.trim_end(), "", 0);
    for end in ["1188,2", "1188,2\n", "1188,23.45,1\0\0\0\0"] {
        assert_eq!(predicted(&format!("{whole}{end}")), all_but(ROWS + 1, ROWS), "{end}");
    }
    assert_eq!(predicted(&format!("{HEADER}.45,182.25\n{}", plain())), all_but(ROWS + 1, 0));
    let report = Desk::with(&[("log", &format!("3.45,182.25\n{}", plain()))]).json(&fit(""));
    assert_eq!((&report["points"], &report["skipped_rows"]), (&ROWS.into(), &1.into()));

    assert_as_clean(&(whole.clone() + &"\0".repeat(600)), "", 1);
    assert_as_clean(&interrupted("\0\0\0\0"), "", 0);
    assert_as_clean(&format!("3.45,182.25\n{whole}"), "", 1);
    assert_as_clean(
        &interrupted(&format!("700,2\nrst:0x1 (POWERON),boot:0x13\nReady\n{HEADER}")),
        "",
        4,
    );
    assert_as_clean(&interrupted("Sensor 2 is up at 9600 baud\n").replace(',', " "), "", 1);
    assert_as_clean(&interrupted("700,2Ready\n"), "", 1);
    assert_eq!(predicted(&interrupted("Ready\n")), all_but(ROWS + 1, 12));
    assert_refused(interrupted(&"Ready\n".repeat(12)), "", "12 lines from line 14");
    assert_refused(interrupted("oops,20,130\n"), "", "line 14, column \"adc\"");
}

#[test]
fn a_short_row_lacks_its_last_cells() {
    let noted = rows(|i, cells| cells.join(",") + if i % 7 == 3 { ",checked" } else { "" });
    assert_as_clean(&format!("adc,temp,bar,note\n{noted}"), "--ignore note", 0);
    assert_as_clean(&interrupted("700,20.5\n"), "", 1);
    assert_eq!(predicted(&interrupted("700,20.5\n")), [true; ROWS + 1]);
    // Between spaces, it could lack any of them.
    assert_eq!(predicted(&interrupted("700,130\n").replace(',', "  ")), all_but(ROWS + 1, 12));
}

#[test]
fn text_that_a_column_shares_is_no_part_of_its_numbers() {
    let with_units = rows(|_, [a, t, b]| format!("${a},{t} °C,{b}%"));
    let in_hex = rows(|i, [_, t, b]| format!("{:#06X},{t},{b}", numbers(i)[0] as u32));
    let clocked = |before: &str, after: &str, log: &str| -> String {
        log.lines()
            .zip(10..)
            .map(|(line, s)| format!("{before}09:15:{s}.250{after}{line}\n"))
            .collect()
    };
    let (whole, labelled) =
        (interrupted(""), rows(|_, [a, t, b]| format!("adc:{a},temp:{t},bar:{b}")));
    for log in [
        format!("{HEADER}{with_units}"),
        format!("{HEADER}{in_hex}"),
        rows(|_, [a, t, b]| format!("adc={a} temp={t}C bar={b}")),
        rows(|_, [a, t, b]| format!("adc: {a} temp: {t} bar: {b}")),
        clocked("", " -> ", &whole),
        clocked("", " -> ", &labelled),
        clocked("[2024-03-01 ", "] ", &whole.replace(',', " ")),
    ] {
        assert_as_clean(&log, "", 0);
    }
    let spaced = rows(|_, [a, t, b]| format!("adc = {a}, temp = {t}, bar = {b}"));
    assert_as_clean(&spaced, "--inputs adc,temp --target bar", 0);
    assert_eq!(predicted(&spaced), [true; ROWS]);
    for torn in ["c:263,temp:20.00,bar:107.00", "p:20.00,bar:107.00", "7.00"] {
        assert_as_clean(&format!("{torn}\n{labelled}"), "", 1);
    }
    assert_refused(format!("{HEADER}{with_units}$1,70 °F,2%\n"), "", "line 26, column \"temp\"");
    for column in ["s{}", "({})", "-${}", "{} Mai 2024"] {
        let log = rows(|_, [a, t, b]| format!("{},{t},{b}", column.replace("{}", &a)));
        assert_refused(format!("{HEADER}{log}"), "", "column \"adc\" holds text");
    }
}

#[test]
fn the_line_that_holds_the_names_is_the_header() {
    let settings: String =
        (0..60).map(|i| format!("GAIN{i},REAL,{i}.5,Gain of stage {i}\n")).collect();
    let (commas, spaces) = (plain(), plain().replace(',', "   "));
    for (above, line, log) in [
        (format!("{settings}{HEADER}#,Celsius,Bar\n"), 61, &commas),
        (format!("Logger,Site,Model,Program\n{HEADER}Raw,Deg C,Bar\n,Min,Avg\n"), 2, &commas),
        ("Channels,2\nStart,0.0,0.0\nadc,temp,bar,Comment\n".into(), 3, &commas),
        ("adc,temp,bar,Start,Step\nIndex,Volt,Volt,-1e-6,2e-9\n".into(), 1, &commas),
        (format!("# raw,C,mbar\n# {HEADER}"), 2, &commas),
        ("Data:  2 inputs\n  b1 =  10  0.5\n\nData:  adc  temp  bar\n".into(), 4, &spaces),
        (format!("Columns: {HEADER}"), 1, &commas),
        ("% adc temp bar\n".into(), 1, &spaces),
    ] {
        assert_as_clean(&(above.clone() + log), "--inputs adc,temp --target bar", 0);
        assert_as_clean(
            &(above.clone() + log),
            &format!("--header {line} --inputs column1,column2 --target column3"),
            0,
        );
        assert_eq!(predicted(&(above + log)), [true; ROWS]);
    }
    let misleading = format!("adc value  temp  bar\n{spaces}");
    assert_refused(misleading, "--inputs adc --target temp", "no column \"adc\"");
}

#[test]
fn a_given_header_is_obeyed() {
    let whole = interrupted("");
    assert_as_clean(&format!("Probe 5\" long\n\"Bench 4\n{whole}"), "--header 3", 0);
    assert_refused(&whole, "--header 99", "no header at line 99");
    let report = Desk::with(&[("log", &whole)]).json(&fit("--header no"));
    assert_eq!(report["inputs"], json!(["column1", "column2"]));
    assert_eq!((&report["points"], &report["skipped_rows"]), (&ROWS.into(), &1.into()));
}

#[test]
fn a_name_with_another_label_is_another_column() {
    let desk = Desk::with(&[("log", "In: t,y\n1,2\n3,4\n"), ("other", "Out: t\n1\n")]);
    desk.text(&fit(""));
    desk.assert_refuses("predict m other", "no column \"In: t\"");
}

#[test]
fn a_position_names_any_column_and_a_name_may_hold_commas() {
    let log = format!(
        "\"T,in\",\"T,out\",\"T,out\",\n{}",
        rows(|i, cells| format!("{},{i}", cells.join(",")))
    );
    let desk = Desk::with(&[("log", &log)]);
    desk.assert_refuses(&fit("--target T,out"), "by position, as `column2` or `column3`");
    let options = fit("--inputs T,in,column3,column4 --target column2");
    assert_eq!(desk.json(&options)["inputs"], json!(["T,in", "T,out column3", "column4"]));
    assert_eq!(desk.json("score m log")["points"], ROWS);
    desk.write("other", "\"T,in\",a,b,c\n1,2,3,4\n");
    desk.assert_refuses("predict m other", "no column \"T,out column3\"");
}

#[test]
fn bytes_that_are_no_text_are_named() {
    let log = [&b"adc,temp \xb0C,bar\n"[..], plain().as_bytes()].concat();
    assert_refused(&log, "", "--encoding windows-1252");
    let desk = Desk::with(&[]);
    desk.write("log", &log);
    assert_eq!(desk.json(&fit("--encoding windows-1252"))["inputs"], json!(["adc", "temp °C"]));
    assert_eq!(desk.json(&fit("--inputs adc"))["points"], ROWS);
    let classes = b"x,colour\n1,rot\n2,gr\xfcn\n3,rot\n";
    desk.write("log", classes);
    desk.assert_refuses("fit log -o m --classify", "--encoding windows-1252");
    for start in [&b"\x1f\x8b\x08\0"[..], b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\0", b"BZh91AY&SY"] {
        assert_refused(start, "", "is compressed");
    }
}

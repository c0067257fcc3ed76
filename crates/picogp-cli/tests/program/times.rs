//! Dates and times as inputs.

use crate::{Desk, assert_near, generated, numbers};

/// What a file's times are counted as, by way of their product with a time whose count is 1.
fn seconds(cells: &str, one: &str, options: &str) -> Result<Vec<f64>, String> {
    let desk = Desk::with(&[
        ("t.csv", &format!("t\n{}\n", cells.replace('|', "\n"))),
        ("one.csv", &format!("t\n{one}\n")),
    ]);
    let output =
        desk.run(format!("gram linear() t.csv one.csv --time-unit seconds {options}").trim());
    let [out, said] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(numbers(&out)) } else { Err(said) }
}

const LOCAL: &str = "1970-01-01T00:00:01";
/// `date -u +%s -d 2024-01-31`
const JANUARY_31: f64 = 1_706_659_200.0;
const DAY: f64 = 86_400.0;

#[test]
fn every_spelling_gives_the_same_time() {
    let days = "2024-01-31|2024/1/31|31/01/2024|31.01.2024|31-1-2024|31 Jan 2024|31-Jan-24|\"January 31, 2024\"";
    assert_eq!(seconds(days, LOCAL, ""), Ok(vec![JANUARY_31; 8]));
    let evenings = "2024-01-31T18:30|2024-01-31 18:30:00|1/31/2024 6:30 PM|2024/01/31 18.30.00|1/31/2024 6:30:00 pm";
    assert_eq!(seconds(evenings, LOCAL, ""), Ok(vec![JANUARY_31 + 66_600.0; 5]));
    let instants = "2024-01-31T00:00:00.25Z|2024-01-31 05:30:00.25+05:30|2024-01-30 19:00:00.25 -0500|31.01.2024 00:00:00.250 UTC";
    assert_eq!(seconds(instants, "1970-01-01T00:00:01Z", ""), Ok(vec![JANUARY_31 + 0.25; 4]));
    assert_eq!(
        seconds("2024-02|2024-01", LOCAL, ""),
        Ok(vec![JANUARY_31 + DAY, JANUARY_31 - 30.0 * DAY])
    );
    assert_eq!(
        seconds("18:30|00:00:07.5|12:10 AM", "00:00:01", ""),
        Ok(vec![66_600.0, 7.5, 600.0])
    );
}

#[test]
fn zones_short_offsets_and_the_end_of_a_day_are_read() {
    let utc = "1970-01-01T00:00:01Z";
    let instants = "2024-01-31T01:00[Europe/Paris]|2024-01-31T01:00+01:00[Europe/Paris]|31.01.2024 01:00+01|2024-01-30T24:00:00Z";
    assert_eq!(seconds(instants, utc, ""), Ok(vec![JANUARY_31; 4]));
    assert_eq!(seconds("2024-01-31 01:00", utc, "--utc-offset +01"), Ok(vec![JANUARY_31]));
    let days = "30 Sept 2024|30 September 2024|30-SEPT-24|29/09/2024 24:00";
    assert_eq!(seconds(days, LOCAL, ""), Ok(vec![JANUARY_31 + 243.0 * DAY; 4]));
    for (cell, message) in [
        ("2024-10-27T02:30[Europe/Paris]", "just once in a known zone"),
        ("2024-01-31T01:00[Europe/Nowhere]", "just once in a known zone"),
        ("2024-01-31T24:01Z", "not a date"),
    ] {
        let said = seconds(&format!("{utc}|{utc}|{cell}"), utc, "").unwrap_err();
        assert!(said.contains(message), "{cell}: {said}");
    }
}

#[test]
fn the_order_of_day_and_month_comes_from_the_file_or_the_user() {
    let (february_1, january_2) = (JANUARY_31 + DAY, JANUARY_31 - 29.0 * DAY);
    assert_eq!(seconds("01/02/2024|31/01/2024", LOCAL, ""), Ok(vec![february_1, JANUARY_31]));
    assert_eq!(seconds("01/02/2024|01/31/2024", LOCAL, ""), Ok(vec![january_2, JANUARY_31]));
    assert_eq!(seconds("01/02/2024", LOCAL, "--date-order mdy"), Ok(vec![january_2]));
    assert_eq!(seconds("24/01/31", LOCAL, "--date-order ymd"), Ok(vec![JANUARY_31]));
    for (cells, place, cure) in [
        ("01/01/2024|01/02/2024", "line 3, column \"t\"", "--date-order dmy"),
        ("31/01/2024|01/31/2024", "line 3", "--date-order"),
        ("24/01/31", "line 2", "which part is the year"),
        ("2024-01-31|2024-02-01|2024-02-30", "line 4", "not a date"),
        ("2024-01-31|2024-02-01|45322", "line 4", "not a date"),
        ("2024-01-31 00:00|2024-01-31 01:00Z", "line 3", "--utc-offset"),
    ] {
        let said = seconds(cells, LOCAL, "").unwrap_err();
        assert!(said.contains(place) && said.contains(cure), "{cells}: {said}");
    }
    let mixed = seconds(
        "2024-01-31 01:00|2024-01-31 00:00Z",
        "1970-01-01T00:00:01Z",
        "--utc-offset +01:00",
    );
    assert_eq!(mixed, Ok(vec![JANUARY_31; 2]));
}

#[test]
fn a_model_keeps_its_unit_and_joins_a_date_with_a_time() {
    let wave = |hour: f64| (hour / 24.0 * std::f64::consts::TAU).sin();
    let row =
        |i: f64| format!("{}/03/2004;{:02}.00.00;{}", 12.0 + (i / 24.0).floor(), i % 24.0, wave(i));
    let desk = Desk::with(&[
        ("d.csv", &generated("Date;Time;y", 48, row)),
        ("q.csv", "time,date\n06:30,2010-07-01\n"),
        ("plain.csv", "Date+Time\n5\n"),
    ]);
    let fit = "fit d.csv -o m --inputs Date+Time --time-unit hours -k periodic(p=24) --noise 1e-8 --no-train";
    assert!(desk.notes(fit).contains("counted in hours since 1970-01-01"));
    assert_eq!(desk.json("info m")["units"]["Date+Time"], "hours since 1970-01-01");
    let printed = desk.text("predict m q.csv --mean-only --with-inputs");
    let mean = printed.strip_prefix("Date+Time,y_mean\n2010-07-01T06:30:00,").unwrap();
    assert_near(&numbers(mean), &[wave(6.5)], 1e-4);
    desk.write("again.csv", &printed);
    assert_eq!(desk.text("predict m again.csv --mean-only --with-inputs"), printed);
    desk.assert_refuses("predict m plain.csv", "not a date");
}

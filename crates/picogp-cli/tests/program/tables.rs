//! Tables as people save them: each gives the clean one's numbers, or a message naming the cure.

use crate::{Desk, generated, hash};

const CLEAN: &str = "load_kg,volts\n1,0.5\n-3,1234.25\n4,2\n";

/// The numbers that `predict` finds in a file for a model of `load_kg` and `volts`.
fn reader() -> impl Fn(&[u8], &str) -> Result<String, String> {
    let desk = Desk::with(&[("d.csv", "load_kg,volts,y\n0,0,0\n")]);
    desk.text("fit d.csv -o m --no-train");
    move |bytes, options| {
        desk.write("t.csv", bytes);
        let output =
            desk.run(format!("predict m t.csv --mean-only --with-inputs {options}").trim());
        let [out, said] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let rows = out.lines().skip(1).map(|row| row.rsplit_once(',').unwrap().0);
        if output.status.success() { Ok(rows.collect::<Vec<_>>().join(" ")) } else { Err(said) }
    }
}

#[test]
fn every_layout_gives_the_same_numbers() {
    let read = reader();
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let layouts = [
        CLEAN,
        "\u{feff}\"load_kg\", \"volts\" \r\n 1 , \"0.5\"\r\n\r\n-3,+1.23425e3\r\n4,2.\r\n,\r\n,",
        "1,0.5\r-3,1234.25\r4,2\r",
        "Load Kg;VOLTS;;\n1;0,5;;\n−3;1.234,25;;\n4;2;;\n;;;\n",
        "sep=;\nload_kg;volts\n1;0,5\n-3;1\u{a0}234,25\n4;2\n",
        "load_kg,volts\n1,\"0,5\"\n-3,\"1234,25\"\n4,2\n",
        "load_kg,volts\n1,0.5\n-3,\"1,234.25\"\n4,2\n",
        "volts\tremark\tload-kg\n0.5\tfirst, cold; dry\t1\n1234.25\t\t-3\n2\t\"two\nlines\"\t4\n",
        "  load kg     volts\n  -------   -------\n        1       0.5\n       -3   1234.25\n  4 2\n",
        "load_kg volts\n1 0,5\n-3 1234,25\n4 2\n",
        "| load_kg | volts |\n|---|---|\n| 1 | 0.5 |\n| -3 | 1234.25 |\n| 4 | 2 |\n",
        "Bench 4 report,\nDevice,ABC\n,\nload_kg,volts\nkg,V\n1,0.5\n-3,1234.25\n4,2\nTotal,1236.75\n",
        "# rig 2\n# load_kg volts\n1 0.5\n# paused\n-3 1234.25\n4 2\n",
        "Rate,100\nload_kg,volts\n1,0.5\nload_kg,volts\n-3,1234.25\n4,2\n",
        ",,\n,load_kg,volts\n,1,0.5\n,-3,1234.25\n,4,2\n",
        "part,load_kg,volts\n#1,1,0.5\n# paused\n#2,-3,1234.25\n#3,4,2\n",
        "Rate,100\npart,load_kg,volts\n#1,1,0.5\npart,load_kg,volts\n#2,-3,1234.25\n#3,4,2\n",
        "load_kg,volts\n1,0.5\n-3,1234.25\n4,2\n#9,9\n",
        "Input,Output\nload_kg,volts\nheavy,bright\n1,0.5\n-3,1234.25\n4,2\n",
        "#,load_kg,volts\n#a,1,0.5\nb,-3,1234.25\nc,4,2\n",
    ];
    for bytes in layouts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let found = read(bytes, "").map(|rows| rows.trim_end_matches(" ,").to_string());
        assert_eq!(
            found.as_deref(),
            Ok("1.0,0.5 -3.0,1234.25 4.0,2.0"),
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn what_is_ambiguous_names_its_place_and_the_option_that_settles_it() {
    let read = reader();
    for (table, place, option, expected) in [
        ("load_kg;volts\n1;2.500\n", "line 2, column \"volts\"", "--decimal comma", "1.0,2500.0"),
        ("load_kg;volts\n1;2,500\n", "line 2, column \"volts\"", "--decimal comma", "1.0,2.5"),
        (
            "load_kg,volts\n1,\"2,500\"\n",
            "line 2, column \"volts\"",
            "--decimal point",
            "1.0,2500.0",
        ),
        ("load_kg,volts\nhigh,high\n1,2\n", "line 2", "--header 1", "1.0,2.0"),
        ("0,1\n5,6\n", "line 1", "--header no", "0.0,1.0 5.0,6.0"),
    ] {
        let said = read(table.as_bytes(), "").unwrap_err();
        assert!(said.contains(place) && said.contains(option), "{table}: {said}");
        assert_eq!(read(table.as_bytes(), option).as_deref(), Ok(expected), "{table}");
    }
    for (table, message) in [
        ("load_kg,volts\n1,2,5\n3,4,5\n", "line 2: found 3 cells, split at each comma"),
        ("load_kg;volts\r\n1;2,5\r\n\r\n1;2.5\r\n", "line 4, column \"volts\""),
        ("load_kg;volts\n1;12.34,5\n", "not a finite number"),
        ("load_kg,volts\n1,2\n#DIV/0!,3\n4,5\n", "line 3, column \"load_kg\""),
        ("load_kg,volts\nabout 1,2\n3,4\n5,6\n", "line 2, column \"load_kg\""),
        ("load_kg,volts\n1,2\n3,4\n5,6,7\n8,9\n", "line 4: found 3 cells"),
        ("load_kg,volts\n1,2024-01-01\n", "not a finite number"),
        ("PK\x03\x04", "save it as CSV"),
    ] {
        let said = read(table.as_bytes(), "").unwrap_err();
        assert!(said.contains(message), "{table}: {said}");
    }
}

#[test]
fn a_header_of_several_lines_needs_a_name_or_its_line() {
    let desk = Desk::with(&[("d.csv", "Input,Output\nload_kg,volts\n1,2\n")]);
    desk.assert_refuses("fit d.csv -o m", "`--header 1` or `--header 2`");
    for option in ["--header 2", "--target volts"] {
        let report = desk.json(&format!("fit d.csv -o m --no-train {option}"));
        assert_eq!(report["inputs"], serde_json::json!(["load_kg"]));
    }
}

#[test]
fn a_row_far_down_a_large_file_settles_its_decimals() {
    let filler = format!("1;2.500;{}\n", "x".repeat(1000)).repeat(5000);
    let rows = reader()(format!("load_kg;volts;remark\n{filler}1;0,5;\n").as_bytes(), "").unwrap();
    assert!(rows.starts_with("1.0,2500.0 ") && rows.ends_with("1.0,2500.0 1.0,0.5"));
}

#[test]
fn gaps_are_counted_by_fit_and_kept_by_predict() {
    let desk = Desk::with(&[
        ("d.csv", "x,y\n0,4\n1,\nNA,5\n2,-200.0\n3,nan\n,\n"),
        ("q.csv", "x\n\n0\n\n\n0,0\n\"\"\n\n"),
    ]);
    let report = desk.json("fit d.csv -o m --no-train --missing -200");
    assert_eq!((&report["points"], &report["skipped_rows"]), (&1.into(), &4.into()));
    assert_eq!(
        desk.text("predict m q.csv --mean-only"),
        "y_mean\n\"\"\n4.0\n\"\"\n\"\"\n4.0\n\"\"\n"
    );
}

#[test]
fn a_plain_marker_stops_the_fit_and_a_design_does_not() {
    let (desk, fit) = (Desk::with(&[]), "fit d.csv -o m --no-train --noise 1");
    for (marker, middle, spread) in
        [(-200.0, 2.0, 1.0), (-200.0, 800.0, 1500.0), (999.9, 20.0, 30.0), (0.0, 1013.0, 20.0)]
    {
        let reading = |i: f64| if i % 30.0 == 7.0 { marker } else { middle + spread * hash(i) };
        desk.write("d.csv", generated("x,y", 90, |i| format!("{i}.5,{}", reading(i))));
        desk.assert_refuses(fit, &format!("line 9, column \"y\": {marker} occurs 3 times"));
        assert_eq!(desk.json(&format!("{fit} --missing {marker}"))["points"], 87);
        desk.assert_refuses("score m d.csv", &format!("{marker} occurs 3 times"));
        assert_eq!(desk.json(&format!("{fit} --keep {marker}"))["points"], 90);
    }
    let with_stray = |i: f64| [-999.0, -200.0, -200.0].get(i as usize).copied().unwrap_or(hash(i));
    desk.write("d.csv", generated("x,y", 60, |i| format!("{i}.5,{}", with_stray(i))));
    desk.assert_refuses(fit, "-200 occurs 2 times");
    for levels in
        [[1, 10, 100, 1000, 10_000, 100_000], [-40, 0, 25, 50, 85, 125], [1, 3, 7, 28, 90, 365]]
    {
        desk.write(
            "d.csv",
            generated("x,y", 60, |i| format!("{},{}", levels[i as usize % 6], hash(i))),
        );
        assert_eq!(desk.json(fit)["points"], 60);
    }
}

#[test]
fn a_text_column_is_left_out_only_on_request() {
    let desk = Desk::with(&[("d.csv", ",who,\"a,b\",y\n0,ann,5,1\n1,bob,7,2\n")]);
    desk.assert_refuses(
        "fit d.csv -o m",
        "column \"who\" holds text, with too many values for a category: \"ann\"",
    );
    for options in ["--ignore who", "--inputs a,b"] {
        assert_eq!(
            desk.json(&format!("fit d.csv -o m {options}"))["inputs"],
            serde_json::json!(["a,b"])
        );
    }
}

#[test]
fn a_column_is_left_out_as_empty_only_if_it_is_so_to_the_end() {
    let row = |i: f64| format!("{i},,{},1", if i < 998.0 { "" } else { "5" });
    let desk = Desk::with(&[("d.csv", &generated("x,spare,late,y", 1000, row))]);
    let fit = "fit d.csv -o m --no-train --noise 1";
    assert!(desk.notes(fit).contains("left out \"spare\""));
    assert_eq!(desk.json(fit)["inputs"], serde_json::json!(["x", "late"]));
}

#[test]
fn loose_names_never_make_one_column_of_two() {
    let desk = Desk::with(&[("d.csv", "t,T,°C\n1,2,3\n"), ("q.csv", "t\n1\n")]);
    desk.text("fit d.csv -o m --no-train");
    desk.assert_refuses("predict m q.csv", "one column for both \"t\" and \"T\"");
    desk.write("old.csv", b"t,T,\xb0C\n1,2,3\n");
    desk.assert_refuses("score m old.csv", "--encoding windows-1252");
    assert_eq!(desk.json("score m old.csv --encoding windows-1252")["rmse"], 0.0);
}

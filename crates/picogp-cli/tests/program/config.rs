//! `fit --config`.

use crate::{Desk, generated, hash};

fn desk() -> Desk {
    let row =
        |i: f64| format!("{i},{},{},x", if i == 3.0 { -7.0 } else { hash(i) }, (i / 3.0).sin());
    Desk::with(&[("d.csv", &generated("a,b,y,remark", 20, row))])
}

#[test]
fn a_config_gives_the_model_that_its_options_do_and_yields_to_them() {
    let desk = desk();
    let config = "\u{feff}# settings\r\nkernel = '''\r\n2 * rbf(l=3) # smooth'''\r\nnoise = 1e-2\r\nno_train = true\r\n\
                  standardize = false\r\ninputs = ['a', 'b']\r\ntarget = 'y'\r\nmissing = [-7, 'ERR']\r\nmean = 'linear'\r\n";
    desk.write("c.toml", config);
    let options = "-k 2*rbf(l=3) --noise 0.01 --no-train --target y --missing -7";
    for (added, same) in
        [("", "--inputs a,b --mean linear"), (" --inputs a --mean zero", "--inputs a --mean zero")]
    {
        desk.text(&format!("fit d.csv -o first --config c.toml{added}"));
        desk.text(&format!("fit d.csv -o second {options} {same}"));
        assert_eq!(desk.read("first"), desk.read("second"));
    }
}

#[test]
fn numbers_may_be_in_any_base_that_toml_has() {
    let desk = Desk::with(&[("d.csv", "x,y\n1,2\n2,65535\n3,0xffff\n4,5\n6,7\n")]);
    desk.write("c.toml", "missing = [0xFF_FF, 0b101]\nkeep = 0o7\nseed = 0x10\nno_train = true");
    assert_eq!(desk.json("fit d.csv -o m --config c.toml")["skipped_rows"], 3);
}

#[test]
fn mistakes_are_underlined_where_they_are() {
    let desk = desk();
    for (config, message) in [
        ("seed = 1\nnoize = 1", "line 2, column 1: unknown key \"noize\""),
        ("[training]\nseed = 1", "unknown key \"training\""),
        ("no-train = true\nno_train = false", "set twice"),
        ("no_train = 'yes'", "expected true or false\n  no_train = 'yes'\n             ^^^^^"),
        ("mean = 'cubic'", "line 1, column 8: invalid value 'cubic'"),
        ("restarts = 1.5", "line 1, column 12"),
        ("noise = [1, 2]", "expected a string or a number"),
        ("", "c.toml is empty"),
        ("kernel = rbf()", "line 1, column 10"),
        ("kernel = \"2 * rfb()\"", "`rbf`?\n  kernel = \"2 * rfb()\"\n                ^^^"),
        ("kernel = \"rbf()\\t+\\u0020rfb()\"", "line 1, column 25"),
        ("\nkernel = \"\"\"\r\n  rbf() + \\\r\n  rq(x=1)\"\"\"", "line 4, column 6"),
        ("noise = 1\nkernel = '0.50*rbf(l=[1,2,3])'", "line 2, column 20"),
    ] {
        desk.write("c.toml", config);
        desk.assert_refuses("fit d.csv -o m --ignore remark --config c.toml", message);
    }
    desk.assert_refuses("fit d.csv -o m --config c.toml -k rfb()", "\n  rfb()\n  ^^^");
    desk.assert_refuses("fit d.csv -o c.toml --config c.toml", "overwrite");
}

//! Outputs that are not just a new regular file.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::{Desk, generated, hash};

const DATA: &str = "x,y\n1,0.5\n3,2\n";

/// With the model `m`, which every fit here must write again.
fn desk() -> Desk {
    let desk = Desk::with(&[("d.csv", DATA), ("log", "earlier\n")]);
    desk.text("fit d.csv -o m");
    desk
}

/// Runs a script in which `$P` is the program. Returns its success and its standard error.
fn shell(desk: &Desk, script: &str) -> (bool, String) {
    let mut sh = Command::new("sh");
    sh.args(["-c", script]).env("P", env!("CARGO_BIN_EXE_picogp")).current_dir(&desk.0);
    let output = sh.output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

fn mode(desk: &Desk, name: &str) -> u32 {
    fs::metadata(desk.0.path().join(name)).unwrap().permissions().mode() & 0o777
}

#[test]
fn data_is_never_overwritten_however_it_arrives() {
    let desk = desk();
    for script in [
        r#""$P" fit - -o d.csv <d.csv"#,
        r#""$P" fit /dev/stdin -o d.csv <d.csv"#,
        r#""$P" fit d.csv -o /dev/stdout >>d.csv"#,
        r#"ln d.csv twin && "$P" fit - -o twin <d.csv"#,
        r#""$P" plot m - -o twin <d.csv"#,
        r#""$P" replay m - --plot twin <d.csv"#,
    ] {
        let (succeeded, said) = shell(&desk, script);
        assert!(!succeeded && said.contains("would overwrite its data"), "{script}: {said}");
        assert_eq!(desk.read("d.csv"), DATA.as_bytes());
    }
}

#[test]
fn named_pipes_are_read_and_written_and_one_with_no_reader_is_refused() {
    let desk = desk();
    let script = r#"mkfifo in out; cat d.csv >in & cat out >copy & "$P" fit in -o out && wait"#;
    assert_eq!(shell(&desk, script), (true, String::new()));
    assert_eq!(desk.read("copy"), desk.read("m"));
    desk.assert_refuses("fit d.csv -o out", "a pipe that nothing reads from");
}

#[test]
fn a_descriptor_from_the_shell_is_added_to_and_gets_no_report() {
    let desk = desk();
    let mut expected = desk.read("log");
    for output in ["/dev/stdout >>log", "/dev/fd/3 3>>log", "log >>log", "/dev/stdout | cat >>log"]
    {
        let (succeeded, said) = shell(&desk, &format!(r#""$P" fit d.csv -o {output}"#));
        expected.extend(desk.read("m"));
        assert!(succeeded && desk.read("log") == expected, "{output}: {said}");
        assert_eq!(said.contains("verdict"), !output.contains("fd/3"), "{output}: {said}");
    }
    assert!(desk.text("fit d.csv -o /dev/null").contains("verdict"));
}

#[test]
fn links_and_modes_stay_as_they_are() {
    let desk = desk();
    let path = |name: &str| desk.0.path().join(name);
    fs::create_dir(path("folder")).unwrap();
    symlink("folder/second", path("first")).unwrap();
    symlink("../new", path("folder/second")).unwrap();
    desk.text("fit d.csv -o first");
    assert!(path("first").is_symlink() && path("folder/second").is_symlink());
    assert_eq!((desk.read("new"), mode(&desk, "new")), (desk.read("m"), mode(&desk, "d.csv")));

    fs::set_permissions(path("new"), Permissions::from_mode(0o600)).unwrap();
    desk.text("export m -o first");
    assert!(path("first").is_symlink() && mode(&desk, "new") == 0o600);

    fs::set_permissions(path("log"), Permissions::from_mode(0o444)).unwrap();
    for command in ["fit d.csv", "export m", "plot m"] {
        desk.assert_refuses(&format!("{command} -o log"), "cannot write log: it is read-only");
    }
    assert_eq!(desk.read("log"), b"earlier\n");
}

#[test]
fn a_bad_output_is_refused_before_the_data_is_read() {
    let desk = desk();
    symlink("loop", desk.0.path().join("loop")).unwrap();
    for output in ["missing/m.pgp", ".", "new/", "m/m", "loop"] {
        desk.assert_refuses(
            &format!("fit absent.csv -o {output}"),
            &format!("cannot write {output}"),
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn being_killed_while_writing_leaves_the_old_file_and_nothing_else() {
    let table = generated("x,y", 200, |i| format!("{i},{}", hash(i)));
    let desk = Desk::with(&[("d.csv", &table), ("m", "the old model")]);
    // A limit on the size of files sends a deadly signal partway through the model.
    let (succeeded, _) = shell(&desk, r#"ulimit -c 0; ulimit -f 8; "$P" fit d.csv -o m"#);
    assert!(!succeeded && desk.read("m") == b"the old model");
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 2);
}

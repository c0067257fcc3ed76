//! Generated source, compiled and run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use picogp::export::{Arithmetic, Export, Exported, Refusal};

use super::Fitted;

const INPUTS: [&str; 2] = ["a\"; int x; /* */ \\", "t °C\n#error ??/ \u{202e}1\r\t"];
const TARGETS: [&str; 1] = ["{0}'%s\\x41\u{1}7 // \"#"];

/// An export of each kind, with those names.
fn exports() -> [Exported; 3] {
    let fitted = Fitted::smooth("rbf(l=4) + white(v=0.1)", 40, 2);
    let export = || Export::new(fitted.contents().names(&INPUTS, &TARGETS));
    let grid = export().mean_only().flash(500);
    [export(), export().arithmetic(Arithmetic::Fixed), grid].map(|export| export.run().unwrap())
}

/// The names, each ended by a NUL, and then the file.
fn expected(exported: &Exported) -> Vec<u8> {
    let names = INPUTS.iter().chain(&TARGETS).flat_map(|name| name.bytes().chain([0]));
    names.chain(exported.bytes().iter().copied()).collect()
}

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).map(|()| folder).unwrap()
}

fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
#[cfg(unix)]
fn c_source_compiles_with_any_names() {
    let main = r#"
        #include <stdint.h>
        #include <stdio.h>
        #include "model.h"
        #include "model.h"
        int main(void) {
            const char *inputs[OVEN_INPUTS] = OVEN_INPUT_NAMES, *targets[OVEN_TARGETS] = OVEN_TARGET_NAMES;
            printf("%s%c%s%c%s%c", inputs[0], 0, inputs[1], 0, targets[0], 0);
            fwrite(oven_bytes, 1, OVEN_LEN, stdout);
            return (int)((uintptr_t)oven_bytes % 8);
        }"#;
    let folder = folder("c-source");
    fs::write(folder.join("main.c"), main).unwrap();
    for exported in exports() {
        fs::write(folder.join("model.h"), exported.to_c("oven").unwrap()).unwrap();
        let flags = "-std=c11 -Wall -Wextra -pedantic -Werror main.c -o main";
        output_of(Command::new("cc").args(flags.split(' ')).current_dir(&folder));
        assert_eq!(output_of(&mut Command::new(folder.join("main"))), expected(&exported));
        assert_eq!(exported.to_c("a b"), Err(Refusal::Prefix));
    }
}

/// The manual's uses of a module in floats and of one in integers, as functions.
fn examples_in_the_manual() -> String {
    let blocks = include_str!("../../../docs/export.md").split("```rust\n").skip(1);
    let blocks: Vec<_> = blocks.filter_map(|rest| rest.split("```").next()).collect();
    assert_eq!(blocks.len(), 2);
    let function = |(block, (module, input))| {
        format!(
            "pub fn in_{module}(raw: {input}, celsius: {input}) -> Result<impl Sized, Box<dyn std::error::Error>> {{
                use {module} as sensor; {block} Ok(corrected)
            }}"
        )
    };
    blocks.iter().zip([("floats", "f32"), ("integers", "i32")]).map(function).collect()
}

#[test]
fn rust_source_compiles_with_any_names() {
    let main = r#"
        #![deny(warnings)]
        use std::io::Write;
        mod floats;
        mod integers { include!("integers.rs"); }
        mod grid;
        macro_rules! show { ($($model:ident)*) => {$(
            assert_eq!($model::open().unwrap().inputs(), $model::INPUTS);
            $model::INPUT_NAMES.iter().chain(&$model::TARGET_NAMES).for_each(|name| print!("{name}\0"));
            std::io::stdout().write_all(&$model::BYTES.0).unwrap();
        )*}}
        fn main() {
            show!(floats integers grid);
            assert!(integers::open().unwrap().model().input_scales().eq(integers::INPUT_SCALES));
        }"#;
    let (folder, exports) = (folder("rust-source"), exports());
    fs::write(folder.join("main.rs"), format!("{main}{}", examples_in_the_manual())).unwrap();
    for (name, exported) in ["floats.rs", "integers.rs", "grid.rs"].iter().zip(&exports) {
        fs::write(folder.join(name), exported.to_rust()).unwrap();
    }

    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manifest = format!(
        r#"[workspace]
        [package]
        name = "user"
        edition = "2021"
        [[bin]]
        name = "user"
        path = "main.rs"
        [dependencies]
        picogp.path = {root:?}"#
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--offline", "--target-dir", "target"]).current_dir(&folder);
    let all: Vec<u8> = exports.iter().flat_map(expected).collect();
    assert_eq!(output_of(&mut cargo), all);
}

//! Writes each constant to `reference.rs` in f64, and to `reference.h` in floats.

use std::{env, fs, path::PathBuf};

use crate::Rows;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Output {
    folder: PathBuf,
    rust: String,
    c: String,
}

impl Output {
    pub fn new() -> Result<Self> {
        let c = "#include <math.h>\n#include <stdint.h>\n".into();
        Ok(Self { folder: env::var("OUT_DIR")?.into(), rust: String::new(), c })
    }

    pub fn flag(&mut self, name: &str, value: bool) {
        self.rust += &format!("pub const {name}: bool = {value};\n");
    }

    pub fn text(&mut self, name: &str, text: &str) -> &mut Self {
        self.rust += &format!("pub const {name}: &str = {text:?};\n");
        self.c += &format!("static const char {name}[] = {text:?};\n");
        self
    }

    pub fn list(&mut self, name: &str, list: &[f64]) -> &mut Self {
        self.rust += &format!("pub const {name}: [f64; {}] = {list:?};\n", list.len());
        self.c += &format!("static const float {name}[] = {};\n", braces(&list));
        self
    }

    pub fn integers(&mut self, name: &str, list: &[i32]) -> &mut Self {
        self.rust += &format!("pub const {name}: [i32; {}] = {list:?};\n", list.len());
        self.c += &format!("static const int32_t {name}[] = {};\n", braces(&list));
        self
    }

    pub fn table(&mut self, name: &str, rows: &Rows) -> &mut Self {
        let (height, width) = (rows.len(), rows[0].len());
        self.rust += &format!("pub const {name}: [[f64; {width}]; {height}] = {rows:?};\n");
        self.c_table(name, rows)
    }

    pub fn c_table(&mut self, name: &str, rows: &Rows) -> &mut Self {
        self.c += &format!("static const float {name}[][{}] = {};\n", rows[0].len(), braces(rows));
        self
    }

    /// For Rust alone: kernels, each with its points and a matrix.
    pub fn kernels(&mut self, name: &str, kernels: &[(String, Rows, Rows)]) {
        let slices = |rows: &Rows| format!("{rows:?}").replace('[', "&[");
        let item = |(text, x, k): &(String, Rows, Rows)| {
            format!("({text:?}, {}, {}),", slices(x), slices(k))
        };
        let (len, items) = (kernels.len(), kernels.iter().map(item).collect::<String>());
        self.rust += "type Matrix = &'static [&'static [f64]];\n";
        self.rust += &format!("pub const {name}: [(&str, Matrix, Matrix); {len}] = [{items}];\n");
    }

    pub fn file(&mut self, name: &str, bytes: &[u8]) {
        let aligned = "picogp::file::Aligned";
        self.rust += &format!("pub static {name}: &{aligned}<[u8]> = &{aligned}({bytes:?});\n");
        self.c +=
            &format!("_Alignas(8) static const unsigned char {name}[] = {};\n", braces(&bytes));
    }

    pub fn finish(self) -> Result<()> {
        fs::write(self.folder.join("reference.h"), self.c)?;
        Ok(fs::write(self.folder.join("reference.rs"), self.rust)?)
    }
}

fn braces(numbers: &dyn std::fmt::Debug) -> String {
    format!("{numbers:?}").replace('[', "{").replace(']', "}").replace("NaN", "NAN")
}

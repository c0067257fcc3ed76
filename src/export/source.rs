//! An exported model as source code. Users' text appears only in string literals, in ASCII.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Write;

use super::{Arithmetic, Exported, Form, Refusal};
use crate::fixed::Scale;

const HEADING: &str = "Written by `picogp export`. Export again to change it.";

impl Exported {
    /// A Rust module, for `mod` or `include!`, that needs only the `picogp` crate.
    pub fn to_rust(&self) -> String {
        let mut source = format!("// {HEADING}\n");
        let mut item = |about: &str, code: String| {
            _ = write!(
                source,
                "\n/// {about}\n#[allow(dead_code)]\n#[rustfmt::skip]\npub {code}\n"
            );
        };
        for (name, about, size) in self.sizes() {
            item(about, format!("const {name}: usize = {size};"));
        }
        item(VARIANCE, format!("const HAS_VARIANCE: bool = {};", self.has_variance));
        for (name, about, texts) in self.texts() {
            let list = listed(texts, |text| format!("\"{}\"", text.escape_default()));
            item(about, format!("const {name}: [&str; {}] = [{list}];", texts.len()));
        }
        for (side, scales) in self.scales() {
            let list = listed(scales, |scale| format!("picogp::fixed::{scale:?}"));
            let code = format!(
                "const {side}_SCALES: [picogp::fixed::Scale; {}] = [{list}];",
                scales.len()
            );
            item(SCALES, code);
        }
        let (file, parameters) = match (self.arithmetic, self.form) {
            (Arithmetic::Fixed, _) => ("picogp::file::IntegerFile", String::new()),
            (float, Form::Grid) => ("picogp::file::GridFile", format!(", {float}")),
            (float, _) => ("picogp::file::ModelFile", format!(", {float}")),
        };
        item(
            "Checks the file, which stays in flash.",
            format!(
                "fn open() -> core::result::Result<{file}<'static{parameters}>, picogp::file::FileError> {{\n    \
                 {file}::open(&BYTES.0)\n}}"
            ),
        );
        let lines = self.lines("\\x", "", "\\\n");
        let array = "picogp::file::Aligned";
        item(
            "The model file.",
            format!("static BYTES: {array}<[u8; LEN]> = {array}(*b\"\\\n{lines}\");"),
        );
        source
    }

    /// A header for C11 or C++11, whose names all start with `prefix`.
    pub fn to_c(&self, prefix: &str) -> Result<String, Refusal> {
        let is_identifier = prefix.starts_with(|first: char| first.is_ascii_alphabetic())
            && prefix.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
        if !is_identifier {
            return Err(Refusal::Prefix);
        }
        let upper = prefix.to_ascii_uppercase();
        let mut source = format!(
            "/* {HEADING} */\n#ifndef {upper}_EXPORTED_H\n#define {upper}_EXPORTED_H\n\n\
             #include <stdalign.h>\n\n"
        );
        let mut define = |name: &str, about: &str, value: String| {
            _ = write!(source, "/* {about} */\n#define {upper}_{name} {value}\n");
        };
        for (name, about, size) in self.sizes() {
            define(name, about, size.to_string());
        }
        define("HAS_VARIANCE", VARIANCE, u8::from(self.has_variance).to_string());
        for (name, about, texts) in self.texts() {
            define(&name, about, format!("{{ {} }}", listed(texts, |text| c_string(text))));
        }
        for (side, scales) in self.scales() {
            let offsets = listed(scales, |scale| format!("{}LL", scale.offset));
            define(&format!("{side}_OFFSETS"), SCALES, format!("{{ {offsets} }}"));
            let bits = listed(scales, |scale| scale.fraction_bits.to_string());
            define(
                &format!("{side}_FRACTION_BITS"),
                "Bits after the binary point.",
                format!("{{ {bits} }}"),
            );
        }
        _ = write!(
            source,
            "\n/* The model file, in {}. Open it with picogp.h. */\nalignas(8)\n\
             #ifdef __GNUC__\n__attribute__((unused))\n#endif\n\
             static const unsigned char {prefix}_bytes[{upper}_LEN] = {{\n{}}};\n\n#endif\n",
            self.arithmetic,
            self.lines("0x", ",", "\n"),
        );
        Ok(source)
    }

    fn sizes(&self) -> [(&'static str, &'static str, usize); 5] {
        [
            ("LEN", "The bytes in the model file.", self.bytes().len()),
            ("INPUTS", "The inputs in a point.", self.columns.inputs),
            ("TARGETS", "The targets, or a classifier's classes.", self.accuracy.len()),
            ("POINTS", "The points that the model keeps.", self.points),
            ("SCRATCH", "The numbers of scratch that a prediction needs.", self.scratch),
        ]
    }

    fn texts(&self) -> impl Iterator<Item = (String, &'static str, &[String])> {
        let lists = [
            ("INPUT_NAMES", "The inputs, in order.", &self.columns.input_names[..]),
            ("INPUT_UNITS", "Their units, where known.", &self.columns.input_units),
            ("TARGET_NAMES", "The targets, or a classifier's labels.", &self.columns.target_names),
        ];
        let lists = lists.into_iter().map(|(name, about, texts)| (name.into(), about, texts));
        let labels = self.columns.labels.iter().map(|(input, labels)| {
            (
                format!("INPUT_{input}_LABELS"),
                "The labels that 0, 1, 2 and so on stand for in that input.",
                &labels[..],
            )
        });
        lists.chain(labels).filter(|(.., texts)| !texts.is_empty())
    }

    fn scales(&self) -> impl Iterator<Item = (&'static str, &[Scale])> {
        let sides = self.scales.split_at_checked(self.columns.inputs);
        sides.into_iter().flat_map(|(inputs, targets)| [("INPUT", inputs), ("TARGET", targets)])
    }

    /// The bytes in hexadecimal, each between two marks, on indented lines.
    fn lines(&self, before: &str, after: &str, line_end: &str) -> String {
        let mut lines = String::new();
        for line in self.bytes().chunks(16) {
            lines.push_str("    ");
            line.iter().for_each(|byte| _ = write!(lines, "{before}{byte:02x}{after}"));
            lines.push_str(line_end);
        }
        lines
    }
}

const VARIANCE: &str = "Whether the model gives variances.";
const SCALES: &str = "An integer stands for offset + integer / 2^fraction_bits.";

fn listed<I>(items: &[I], write: impl Fn(&I) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join(", ")
}

/// An octal escape ends after three digits, whatever follows. `?` could start a trigraph.
fn c_string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

//! The fuzz targets on their seeds, which include what each finding came from.

use std::fs::{read, read_dir};
use std::path::Path;

use picogp::syntax::Kind;

use crate::fuzz;

/// Each seed's name and bytes.
pub fn seeds(target: &str) -> Vec<(String, Vec<u8>)> {
    let folder = read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(target));
    let paths = folder.unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.display().to_string(), read(path).unwrap())).collect()
}

macro_rules! replay {
    ($($target:ident),*) => {$(
        #[test]
        fn $target() {
            let seeds = seeds(stringify!($target));
            assert!(!seeds.is_empty());
            for (name, bytes) in seeds {
                println!("{name}");
                fuzz::$target::run(&bytes);
            }
        }
    )*};
}

replay!(text, fit, model_file, learner, c_api);

#[test]
fn the_fuzzer_starts_from_every_kernel() {
    let fits: Vec<u8> = seeds("fit").into_iter().flat_map(|(_, bytes)| bytes).collect();
    let (fits, words) = (String::from_utf8_lossy(&fits), include_str!("../../fuzz/words.dict"));
    for call in Kind::ALL.iter().map(|kind| format!("{}(", kind.name())) {
        assert!(fits.contains(&call) && words.contains(&format!("\"{call}")), "{call}");
    }
}

//! The models that release 0.1.0 wrote, and the answers that it gave.

use std::fs;

use crate::Desk;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released");

#[test]
fn every_released_model_gives_its_answers() {
    let (desk, mut models) = (Desk::with(&[]), Vec::new());
    for entry in fs::read_dir(FOLDER).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        desk.write(&name, fs::read(entry.path()).unwrap());
        models.extend(name.strip_suffix(".pgp").map(String::from));
    }
    assert_eq!(models.len(), 17);

    for name in models {
        // Instruction sets round differently.
        let is_f64 = desk.json(&format!("info {name}.pgp"))["precision"] == "f64";
        let tolerance = if is_f64 { 1e-8 } else { 1e-3 };
        let expected = String::from_utf8(desk.read(&format!("{name}.csv"))).unwrap();
        let found = desk.text(&format!("predict {name}.pgp points.csv"));
        let [found, expected] =
            [&found, &expected].map(|csv| csv.split([',', '\n']).collect::<Vec<_>>());
        assert_eq!(found.len(), expected.len(), "{name}");
        for (found, expected) in found.into_iter().zip(expected) {
            let is_same = match (found.parse::<f64>(), expected.parse::<f64>()) {
                (Ok(found), Ok(expected)) => {
                    (found - expected).abs() <= tolerance * expected.abs().max(0.1)
                }
                _ => found == expected,
            };
            assert!(is_same, "{name}: {found} is not {expected}");
        }

        // These files have no stored settings.
        if !name.starts_with("export") {
            let report = desk.json(&format!("export {name}.pgp -o out"));
            assert!(report["rmse_factor"].as_f64().unwrap() < 1.1, "{name}: {report}");
        }
    }
}

//! Mean-only models and test vectors, in files.

use bytemuck::cast_slice;
use picogp::file::{Contents, FileError, ModelFile};
use picogp::online::{Basis, Window};
use picogp::{Error, Gp};

use super::aligned;
use crate::support::{Random, Rows, kernel};

#[test]
fn a_mean_only_model_has_the_same_means_and_names_what_it_lacks() {
    let mut random = Random(1);
    let points = random.points(40, 2);
    let (targets, kernel) = (random.targets(&points, 0.1), kernel("rbf() + white(v=0.01)"));
    let whole = Gp::new(&kernel).fit::<f32>(&points, &targets).unwrap();
    let bytes = Contents::new(&whole.mean_only()).to_vec().unwrap();
    assert_eq!(Contents::new(&whole).file_len() - bytes.len(), 16 + 4 * (40 * 41 / 2));

    let words = aligned(&bytes);
    let model = ModelFile::<f32>::open(cast_slice(&words)).unwrap().model();
    let (x, mut slopes) = (&points[3], [0.0; 2]);
    assert!(whole.has_variance() && !model.has_variance());
    assert_eq!(model.mean(x), whole.mean(x));
    assert_eq!(model.means(&points), whole.means(&points));
    assert_eq!(model.mean_gradient(x, &mut slopes), whole.mean(x));

    let memory = || vec![0.0f32; 10_000];
    let refusals = [
        model.predict(x).err(),
        model.predictions(&points).err(),
        model.predict_gradients(x, &mut slopes, &mut [0.0; 2]).err(),
        Window::new(8).start(&model, memory()).err(),
        Basis::new(8).start(&model, memory()).err(),
    ];
    assert_eq!(refusals, [Some(Error::MeanOnly); 5]);
}

#[test]
fn a_self_test_fails_on_a_wrong_mean_or_sd() {
    let (points, targets): (Rows, _) = (vec![vec![0.0]], vec![3.0]);
    let kernel = kernel("rbf() + white(v=1)");
    let model = Gp::new(&kernel).fit::<f32>(&points, &targets).unwrap();
    let test = |contents: Contents<'_, f32>| {
        ModelFile::<f32>::open(cast_slice(&aligned(&contents.to_vec().unwrap())))
            .unwrap()
            .self_test()
    };
    let (far, near) = ([100.0, 3.0, 1.0, 1e-3], [0.0, 3.0, 0.5f32.sqrt(), 1e-3]);
    let with_near = |place: usize| {
        let mut near = near;
        near[place] += 0.002;
        [far, near].concat()
    };
    let (whole, mean_only) = (|| Contents::new(&model), model.mean_only());
    assert_eq!(test(whole().test_vectors(&[far, near].concat())), Ok(()));
    assert_eq!(test(whole()), Err(Error::NoTestVectors));
    let failed = Err(Error::SelfTest { vector: 1 });
    assert_eq!(test(whole().test_vectors(&with_near(1))), failed);
    assert_eq!(test(whole().test_vectors(&with_near(2))), failed);
    assert_eq!(test(Contents::new(&mean_only).test_vectors(&with_near(1))), failed);
    assert_eq!(test(Contents::new(&mean_only).test_vectors(&with_near(2))), Ok(()));
    assert_eq!(whole().test_vectors(&far[1..]).to_vec(), Err(FileError::Section(*b"test")));
}

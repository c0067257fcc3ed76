//! A learner's operations, against a batch fit of what it should hold.

use picogp::file::SavedLearner;
use picogp::online::{Basis, Effect, Eviction, Gate, Learner, Method, Update, Window};
use picogp::{Error, Kernel, Simd};

use super::draw::Draw;
use super::files::Buffer;
use super::mirror::{Mirror, Sample};

type Learning<A> = Learner<f64, Vec<f64>, A>;

/// Of two inputs. Their variances stay below 100 and the noise above 0.1, so rounding is small.
const KERNELS: [&str; 6] = [
    "rbf(l=2)",
    "3 * matern12(l=[0.02, 5])",
    "matern52() * periodic(p=3, dims=[0]) + 0.5",
    "linear(b=1) + wendland(l=0.05)",
    "relu_ntk(depth=2, b=0.1)",
    "cosine(p=5) + 0.01 * poly()",
];
/// Too few for a basis to stop growing surer.
const MOST_OPERATIONS: usize = 100;

/// After any operations, a learner predicts as a batch fit does.
pub fn run(bytes: &[u8]) {
    let mut draw = Draw::new(bytes);
    let kernel = draw.pick(&KERNELS).parse().unwrap();
    let (is_basis, capacity) = (draw.any(), 1 + draw.below(20));
    let simd = draw.pick(&Simd::available().collect::<Vec<_>>());
    let points = (0..capacity + if is_basis { 0 } else { 8 })
        .map(|_| vec![draw.tame(), draw.tame()])
        .collect();
    let mut trial = Trial { draw, kernel, points, mirror: Mirror::default() };
    let first = trial.sample();
    trial.mirror.follow(&trial.kernel, Effect::Added, first);
    let model = trial.mirror.fit(&trial.kernel).with_simd(simd);

    if is_basis {
        // With every point in it, a basis is exact, but for those that it all but explains already.
        let basis = Basis::new(capacity);
        let memory = vec![0.0; basis.memory_len(&model)];
        let mut learner = basis.start_at(&model, &trial.points, memory).unwrap();
        // A lasting change would make it forget.
        learner.set_gate(Gate::OFF);
        trial.run(learner, 1e-4, |_, _| {});
    } else {
        let evictions = [Eviction::Balanced, Eviction::Oldest, Eviction::LeastInformative];
        let window = Window::new(capacity).evict(trial.draw.pick(&evictions)).max_weight(u16::MAX);
        let memory = vec![0.0; window.memory_len(&model)];
        let mut learner = window.start(&model, memory).unwrap();
        learner.set_gate(trial.draw.pick(&[Gate::OFF, Gate::default()]));
        trial.run(learner, 1e-8, Trial::change_a_point);
    }
}

struct Trial<'a> {
    draw: Draw<'a>,
    kernel: Kernel<512>,
    points: Vec<Vec<f64>>,
    mirror: Mirror,
}

impl Trial<'_> {
    fn run<A: Method>(
        &mut self,
        mut learner: Learning<A>,
        tolerance: f64,
        own_operation: fn(&mut Self, &mut Learning<A>),
    ) {
        for _ in 0..MOST_OPERATIONS {
            match self.draw.below(12) {
                _ if self.draw.is_empty() => break,
                0 => learner = restored(&learner),
                1 => self.offer_a_bad_sample(&mut learner),
                2 => learner.skip_to([self.draw.tame(), self.draw.tame()]).unwrap(),
                3..6 => own_operation(self, &mut learner),
                _ => self.learn(&mut learner),
            }
        }
        if self.mirror.x.is_empty() {
            return assert_eq!((learner.points(), learner.mean([0.0, 0.0])), (0, Ok(0.0)));
        }
        let batch = self.mirror.fit(&self.kernel);
        for point in &self.points {
            let (found, exact) = (learner.predict(point).unwrap(), batch.predict(point).unwrap());
            let error = (found.mean - exact.mean).abs() + (found.variance - exact.variance).abs();
            assert!(error <= tolerance, "{found:?} is not {exact:?}");
        }
    }

    fn sample(&mut self) -> Sample {
        let point = self.points[self.draw.below(self.points.len())].clone();
        (point, self.draw.tame(), 0.1 + self.draw.tame().abs() / 20.0)
    }

    fn learn<A: Method>(&mut self, learner: &mut Learning<A>) {
        let sample = self.sample();
        match learner.learn_with_noise(&sample.0, sample.1, sample.2) {
            // A lasting change replaces a point's reading, where another sample is averaged in.
            Ok(Update { is_lasting_change: true, effect: Effect::Merged(index), .. }) => {
                let reading = self.mirror.carried(&self.kernel, &sample, index);
                self.mirror.follow(&self.kernel, Effect::Merged(index), sample);
                *self.mirror.y.last_mut().unwrap() = reading;
            }
            Ok(update) => self.mirror.follow(&self.kernel, update.effect, sample),
            Err(Error::AllPinned | Error::Implausible { .. }) => {}
            Err(error) => panic!("{error}"),
        }
    }

    fn offer_a_bad_sample<A: Method>(&mut self, learner: &mut Learning<A>) {
        let (before, mut numbers) = (saved(learner), [1.0; 4]);
        numbers[self.draw.below(4)] = self.draw.pick(&[f64::NAN, f64::INFINITY, -f64::INFINITY]);
        assert!(learner.learn_with_noise(&numbers[..2], numbers[2], numbers[3]).is_err());
        assert!(saved(learner) == before, "a refused sample changed the learner");
    }

    fn change_a_point(&mut self, window: &mut Learning<Window>) {
        let held = self.mirror.x.len();
        let index = self.draw.below(held + 1);
        let outcome = match self.draw.below(3) {
            0 => window.pin(index),
            1 => window.unpin(index),
            _ => window.remove(index).map(|()| drop(self.mirror.remove(index))),
        };
        assert_eq!((outcome.is_ok(), window.points()), (index < held, self.mirror.x.len()));
    }
}

fn saved(learner: &Learning<impl Method>) -> Vec<u8> {
    let mut bytes = vec![0; learner.file_len()];
    learner.save(&mut bytes).unwrap();
    bytes
}

fn restored<A: Method>(learner: &Learning<A>) -> Learning<A> {
    let buffer = Buffer::new(&saved(learner));
    let file = SavedLearner::<f64, A>::open(buffer.bytes()).unwrap();
    file.restore(vec![f64::NAN; file.memory_len()]).unwrap()
}

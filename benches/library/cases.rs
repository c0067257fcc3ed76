//! The kernels and sizes of the survey, and the arithmetic that each needs.

/// A kernel, and the operations on a pair in f64: for each input, and beside those.
/// A square root or a division counts as 18, for the time that it holds a vector unit.
pub type Family = (&'static str, &'static str, [usize; 2]);

pub const RBF: Family = ("rbf", "rbf(l=2)", [2, 17]);
const FAMILIES: [Family; 17] = [
    ("matern12", "matern12(l=2)", [2, 36]),
    ("matern52", "2 * matern52(l=2)", [2, 39]),
    ("rq", "rq(l=2)", [2, 58]),
    ("periodic", "periodic(p=3)", [4, 17]),
    ("cosine", "cosine(p=3)", [0, 3]),
    ("poly", "1e-4 * poly(degree=3)", [1, 4]),
    ("wendland", "wendland(l=3)", [2, 28]),
    ("sum", "rbf(l=2) + matern32(l=3) + linear()", [5, 57]),
    ("product", "rq(l=9) + rbf(l=5) * periodic(p=2)", [8, 95]),
    ("short-rbf", "rbf(l=0.05)", [2, 17]),
    ("short-matern", "matern32(l=0.01)", [2, 38]),
    ("relu_nngp", "relu_nngp(depth=5, w=2, b=0.05)", [1, 210]),
    ("relu_ntk", "relu_ntk(depth=3, w=2, b=0.05)", [5, 380]),
    ("erf_nngp", "erf_nngp(depth=3, w=2, b=0.05)", [5, 450]),
    ("tanh_nngp", "tanh_nngp(depth=1, w=2, b=0.05)", [5, 6000]),
    ("conv_nngp", "conv_nngp(shape=[1, 3, 1], depth=2, b=0.05)", [0, 900]),
    ("rnn_nngp", "rnn_nngp(b=0.05)", [45, 3]),
];

/// Points spread evenly over a cube whose diagonal is about 7, by multiples of irrational numbers.
pub fn points(count: usize, inputs: usize) -> Vec<f64> {
    let side = 7.0 / (inputs as f64).sqrt();
    let input = |at: usize| (1 + at / inputs) as f64 * (2.0 + (at % inputs) as f64).ln();
    (0..count * inputs).map(|at| side * input(at).fract()).collect()
}

pub fn target(point: &[f64]) -> f64 {
    point[0].sin() + point[point.len() - 1] / 4.0
}

/// A kernel on n points of d inputs.
#[derive(Clone, Copy)]
pub struct Case {
    pub family: Family,
    pub n: usize,
    pub d: usize,
}

impl Case {
    pub fn all() -> impl Iterator<Item = Self> {
        let families = FAMILIES.map(|family| Self { family, n: 211, d: 3 });
        let sizes = [7, 27, 211, 1111, 5000].map(|n| Self { family: RBF, n, d: 3 });
        let widths = [1, 21, 784].map(|d| Self { family: RBF, n: 211, d });
        families.into_iter().chain(sizes).chain(widths)
    }

    /// Whether it stands for the calls that do not depend on the kernel.
    pub fn is_plain(self) -> bool {
        self.family.0 == RBF.0 && self.d == 3
    }

    pub fn name(self) -> String {
        format!("{}/n{}/d{}", self.family.0, self.n, self.d)
    }

    pub fn text(self) -> String {
        format!("{} + white(v=0.1)", self.family.1)
    }

    /// So many points that come after those that are fitted.
    pub fn later_points(self, count: usize) -> Vec<f64> {
        points(self.n + count, self.d).split_off(self.n * self.d)
    }

    /// The operations in one query's covariances, in a triangular solve, and in a fit.
    pub fn costs(self) -> [usize; 3] {
        let Self { family: (.., [each, beside]), n, d } = self;
        let row = n * (each * d + beside);
        [row, n * n / 2, n * row / 2 + n * n * n / 6]
    }
}

/* Hand-written C: a factor packed by rows, with its diagonal inverted to keep divides out. */
#include <stdbool.h>

#include "kernels.h"

static struct point points[N];
static float factor[N * (N + 1) / 2], solved[N], weights[N];

/* Overwrites v with the solution of L v = v, over the factor's first n rows. */
INLINE void forward(float *v, int n) {
    const float *row = factor;
    for (int i = 0; i < n; row += ++i) v[i] = (v[i] - dot(row, v, i)) * row[i];
}

/* Makes (x, y) point i, after those before it. */
INLINE bool append(enum kernel kernel, int i, const float *x, float y) {
    float *row = factor + i * (i + 1) / 2;
    prepare(kernel, x, &points[i]);
    for (int j = 0; j < i; j++) row[j] = covariance(kernel, &points[i], &points[j]);
    forward(row, i);
    float pivot = points[i].variance + NOISE - dot(row, row, i);
    if (pivot <= 0) return false;
    row[i] = 1 / sqrtf(pivot);
    solved[i] = (y - dot(row, solved, i)) * row[i];
    return true;
}

INLINE void solve_weights(void) {
    const float *row = factor + N * (N + 1) / 2;
    for (int i = 0; i < N; i++) weights[i] = solved[i];
    for (int i = N - 1; i >= 0; i--) {
        row -= i + 1;
        float weight = weights[i] *= row[i];
        for (int j = 0; j < i; j++) weights[j] -= row[j] * weight;
    }
}

INLINE bool fit(enum kernel kernel, const float (*x)[D], const float *y) {
    for (int i = 0; i < N; i++)
        if (!append(kernel, i, x[i], y[i])) return false;
    solve_weights();
    return true;
}

/* Folds the first column into the others by Givens rotations, and moves each row up. */
INLINE void drop_oldest(void) {
    struct { float c, s; } turns[N];
    float *to = factor, spare_target = solved[0];
    for (int i = 0; i < N - 1; to += ++i) {
        const float *from = to + i + 2;
        float spare = from[-1];
        for (int j = 0; j < i; j++) {
            float entry = from[j];
            to[j] = turns[j].c * entry + turns[j].s * spare;
            spare = turns[j].c * spare - turns[j].s * entry;
        }
        float tangent = spare * from[i], c = 1 / sqrtf(1 + tangent * tangent), s = tangent * c;
        turns[i].c = c, turns[i].s = s;
        to[i] = from[i] * c;
        solved[i] = c * solved[i + 1] + s * spare_target;
        spare_target = c * spare_target - s * solved[i + 1];
        for (int d = 0; d < D; d++) points[i].scaled[d] = points[i + 1].scaled[d];
    }
}

INLINE float mean(enum kernel kernel, const float *x) {
    struct point query;
    prepare(kernel, x, &query);
    float sum = 0;
    for (int i = 0; i < N; i++) sum += weights[i] * covariance(kernel, &query, &points[i]);
    return sum;
}

INLINE struct prediction predict(enum kernel kernel, const float *x) {
    struct point query;
    prepare(kernel, x, &query);
    float k[N], sum = 0;
    for (int i = 0; i < N; i++) {
        k[i] = covariance(kernel, &query, &points[i]);
        sum += weights[i] * k[i];
    }
    forward(k, N);
    return (struct prediction){sum, query.variance - dot(k, k, N)};
}

bool peer_plain_fit(enum kernel kernel, const float (*x)[D], const float *y) {
    return SPECIALISE(fit, kernel, x, y);
}

float peer_plain_mean(enum kernel kernel, const float *x) { return SPECIALISE(mean, kernel, x); }

struct prediction peer_plain_predict(enum kernel kernel, const float *x) {
    return SPECIALISE(predict, kernel, x);
}

/* For the rbf kernel. It has no gate, no search for repeats and no check on accuracy. */
bool peer_plain_update(const float *x, float y) {
    drop_oldest();
    if (!append(RBF, N - 1, x, y)) return false;
    solve_weights();
    return true;
}

/* Hand-written C: a factor packed by rows, with its diagonal inverted to keep divides out. */
#include <stdbool.h>

#include "kernels.h"

static struct point points[N];
static float factor[N * (N + 1) / 2], weights[N];

/* Overwrites v with the solution of L v = v, over the factor's first n rows. */
INLINE void forward(float *v, int n) {
    const float *row = factor;
    for (int i = 0; i < n; row += ++i) v[i] = (v[i] - dot(row, v, i)) * row[i];
}

INLINE bool fit(enum kernel kernel, const float (*x)[D], const float *y) {
    float *row = factor;
    for (int i = 0; i < N; row += ++i) {
        prepare(kernel, x[i], &points[i]);
        for (int j = 0; j < i; j++) row[j] = covariance(kernel, &points[i], &points[j]);
        forward(row, i);
        float pivot = points[i].variance + NOISE - dot(row, row, i);
        if (pivot <= 0) return false;
        row[i] = 1 / sqrtf(pivot);
        weights[i] = (y[i] - dot(row, weights, i)) * row[i];
    }
    for (int i = N - 1; i >= 0; i--) {
        row -= i + 1;
        float weight = weights[i] *= row[i];
        for (int j = 0; j < i; j++) weights[j] -= row[j] * weight;
    }
    return true;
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

/* The benchmark's kernels, as a firmware author would write them: every size and hyperparameter
 * is a constant, and whatever depends on one point alone is computed once. */
#pragma once

#include <math.h>

#define N 64
#define D 4
#define DEPTH 5
#define SIGNAL 1.5f
#define NOISE 0.01f
#define W 2.0f
#define B 0.05f
#define PI_F 3.14159265f
#define INLINE static inline __attribute__((always_inline))

/* Calls an INLINE function with a constant kernel, so that no loop tests which one it is. */
#define SPECIALISE(function, kernel, ...)                                                          \
    ((kernel) == RBF      ? function(RBF, __VA_ARGS__)                                             \
     : (kernel) == MATERN ? function(MATERN, __VA_ARGS__)                                          \
                          : function(NNGP, __VA_ARGS__))

enum kernel { RBF, MATERN, NNGP };

struct point {
    float scaled[D];
    float raw[D];
    float sd[DEPTH]; /* of each layer's pre-activation */
    float variance;
};

struct prediction {
    float mean, variance;
};

static const float lengths[D] = {0.8f, 1.0f, 1.3f, 1.7f};

INLINE float dot(const float *a, const float *b, int n) {
    float sum = 0;
    for (const float *end = a + n; a != end;) sum += *a++ * *b++;
    return sum;
}

INLINE void prepare(enum kernel kernel, const float *x, struct point *p) {
    for (int i = 0; i < D; i++) p->scaled[i] = x[i] * (1 / lengths[i]);
    p->variance = SIGNAL;
    if (kernel != NNGP) return;
    for (int i = 0; i < D; i++) p->raw[i] = x[i];
    float variance = B + dot(x, x, D) / D;
    for (int layer = 0; layer < DEPTH; layer++) {
        p->sd[layer] = sqrtf(variance);
        variance = B + W / 2 * variance;
    }
    p->variance += variance;
}

INLINE float relu_nngp(const struct point *a, const struct point *b) {
    float k = B + dot(a->raw, b->raw, D) / D;
    for (int layer = 0; layer < DEPTH; layer++) {
        float scale = a->sd[layer] * b->sd[layer], c = k / scale;
        c = c > 1 ? 1 : c < -1 ? -1 : c;
        k = B + W / (2 * PI_F) * scale * (sqrtf(1 - c * c) + (PI_F - acosf(c)) * c);
    }
    return k;
}

INLINE float covariance(enum kernel kernel, const struct point *a, const struct point *b) {
    float r2 = 0;
    for (int i = 0; i < D; i++) {
        float step = a->scaled[i] - b->scaled[i];
        r2 += step * step;
    }
    if (kernel == MATERN) {
        float s = sqrtf(5 * r2);
        return SIGNAL * (1 + s + s * s * (1.0f / 3)) * expf(-s);
    }
    float rbf = SIGNAL * expf(-0.5f * r2);
    return kernel == NNGP ? relu_nngp(a, b) + rbf : rbf;
}

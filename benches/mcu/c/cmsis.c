/* The same kernels, with CMSIS-DSP doing the linear algebra. */
#include <stdbool.h>

#include "dsp/basic_math_functions.h"
#include "dsp/matrix_functions.h"
#include "kernels.h"

#define MATRIX(data, columns) (&(arm_matrix_instance_f32){N, columns, (float *)(data)})

static struct point points[N];
static float square[N][N], factor[N][N], weights[N];

static float dsp_dot(const float *a, const float *b) {
    float sum;
    arm_dot_prod_f32(a, b, N, &sum);
    return sum;
}

INLINE bool fit(enum kernel kernel, const float (*x)[D], const float *y) {
    /* The factorisation reads only the lower triangle. */
    for (int i = 0; i < N; i++) {
        prepare(kernel, x[i], &points[i]);
        for (int j = 0; j < i; j++) square[i][j] = covariance(kernel, &points[i], &points[j]);
        square[i][i] = points[i].variance + NOISE;
    }
    float half[N];
    return !arm_mat_cholesky_f32(MATRIX(square, N), MATRIX(factor, N)) &&
           !arm_mat_solve_lower_triangular_f32(MATRIX(factor, N), MATRIX(y, 1), MATRIX(half, 1)) &&
           !arm_mat_trans_f32(MATRIX(factor, N), MATRIX(square, N)) &&
           !arm_mat_solve_upper_triangular_f32(MATRIX(square, N), MATRIX(half, 1),
                                               MATRIX(weights, 1));
}

/* Fills k with the covariances between x and the points, and returns x's own variance. */
INLINE float cross(enum kernel kernel, const float *x, float *k) {
    struct point query;
    prepare(kernel, x, &query);
    for (int i = 0; i < N; i++) k[i] = covariance(kernel, &query, &points[i]);
    return query.variance;
}

bool peer_cmsis_fit(enum kernel kernel, const float (*x)[D], const float *y) {
    return SPECIALISE(fit, kernel, x, y);
}

float peer_cmsis_mean(enum kernel kernel, const float *x) {
    float k[N];
    SPECIALISE(cross, kernel, x, k);
    return dsp_dot(k, weights);
}

struct prediction peer_cmsis_predict(enum kernel kernel, const float *x) {
    float k[N], v[N], prior = SPECIALISE(cross, kernel, x, k);
    arm_mat_solve_lower_triangular_f32(MATRIX(factor, N), MATRIX(k, 1), MATRIX(v, 1));
    return (struct prediction){dsp_dot(k, weights), prior - dsp_dot(v, v)};
}

// Calls the C API on a Cortex-M4F, and checks the answers against the desktop's.

#include <reference.h>
#include <string.h>

#include "report.h"

#define INPUTS LEN(X[0])
#define TOLERANCE 2e-3f

static float memory[4096], other_memory[4096];
_Alignas(8) static unsigned char flash[sizeof memory + 352];

static void check_posterior(const char *name, const picogp_model *model) {
  float found[2][LEN(QUERIES)] = {0}, expected[2][LEN(QUERIES)];
  for (size_t i = 0; i < LEN(QUERIES); i++) {
    picogp_prediction prediction = {0};
    OK(picogp_predict(model, QUERIES[i], INPUTS, &prediction, 1));
    found[0][i] = prediction.mean, expected[0][i] = MEAN[i];
    found[1][i] = prediction.sd, expected[1][i] = SD[i];
  }
  close_to(name, (float *)found, (float *)expected, 2 * LEN(QUERIES), TOLERANCE);
}

static void check_fit(void) {
  picogp_kernel kernel;
  picogp_model model;
  picogp_error error;
  char text[100];
  EXPECT(picogp_kernel_parse("rfb()", 5, &kernel, &error), PICOGP_BAD_KERNEL);
  picogp_error_message(&error, text, sizeof text);
  check("typo in the kernel", strstr(text, "did you mean `rbf`"), text);

  OK(picogp_kernel_parse(KERNEL, strlen(KERNEL), &kernel, NULL));
  OK(picogp_fit(&kernel, (const float *)X, Y, LEN(X), INPUTS, PICOGP_ZERO_MEAN, memory, LEN(memory),
                &model, NULL));
  check_posterior("fit, mean and sd", &model);

  float slopes[INPUTS] = {0};
  OK(picogp_gradient(&model, QUERIES[0], INPUTS, slopes, NULL));
  close_to("fit, gradient", slopes, FIRST_GRADIENT, INPUTS, TOLERANCE);

  size_t len = 0;
  OK(picogp_model_save(&model, flash, sizeof flash, &len, NULL));
  OK(picogp_model_open(flash, len, &model, NULL));
  check_posterior("saved and opened, mean and sd", &model);
}

static void check_file(void) {
  static picogp_model model;
  float mean = 0;
  EXPECT(picogp_mean(&model, QUERIES[0], INPUTS, &mean), PICOGP_NOT_OPEN);
  EXPECT(picogp_model_open(POSTERIOR_FILE, 100, &model, NULL), PICOGP_BAD_FILE);
  memcpy(flash + 4, POSTERIOR_FILE, sizeof POSTERIOR_FILE);
  EXPECT(picogp_model_open(flash + 4, sizeof POSTERIOR_FILE, &model, NULL), PICOGP_MISALIGNED);
  OK(picogp_model_open(POSTERIOR_FILE, sizeof POSTERIOR_FILE, &model, NULL));
  EXPECT(picogp_mean(&model, NULL, INPUTS, &mean), PICOGP_NULL);
  check_posterior("file in flash, mean and sd", &model);

  OK(picogp_mean_f64(&model, (double[]){QUERIES[0][0], QUERIES[0][1]}, INPUTS, &mean));
  close_to("doubles, mean", &mean, MEAN, 1, TOLERANCE);
}

static void check_classes(void) {
  picogp_model model;
  float found[LEN(WINDOWS)][3] = {0}, classes[LEN(WINDOWS)];
  OK(picogp_model_open(CLASSIFIER_FILE, sizeof CLASSIFIER_FILE, &model, NULL));
  for (size_t i = 0; i < LEN(WINDOWS); i++) {
    size_t class = SIZE_MAX;
    OK(picogp_classify(&model, WINDOWS[i], LEN(WINDOWS[i]), found[i], 3, &class));
    classes[i] = class;
  }
  close_to("conv_nngp, classes", classes, CLASSES, LEN(CLASSES), 0);
  close_to("conv_nngp, probabilities", (float *)found, (const float *)PROBABILITIES,
           3 * LEN(WINDOWS), TOLERANCE);
}

// Follows the drifting sensor, by way of a save and a restore at half time.
static void follow(const char *name, picogp_learner *learner, const float *expected) {
  for (size_t i = 0; i < LEN(DRIFT); i++) {
    if (i == LEN(DRIFT) / 2) {
      size_t len = 0;
      OK(picogp_learner_save(learner, flash, sizeof flash, &len, NULL));
      OK(picogp_learner_restore(flash, len, other_memory, LEN(other_memory), learner, NULL));
    }
    const float *reading = &DRIFT[i][2], is_glitch = DRIFT[i][3];
    picogp_status refusal = isnan(*reading) ? PICOGP_NOT_FINITE : PICOGP_IMPLAUSIBLE;
    EXPECT(picogp_learn(learner, DRIFT[i], 2, reading, 1, NULL), is_glitch ? refusal : PICOGP_OK);
  }
  float means[LEN(PROBES)];
  for (size_t i = 0; i < LEN(PROBES); i++) {
    picogp_prediction prediction = {0};
    OK(picogp_learner_predict(learner, PROBES[i], 2, &prediction, 1));
    means[i] = prediction.mean;
  }
  close_to(name, means, expected, LEN(PROBES), 5e-3f);
}

static void check_learners(void) {
  picogp_model model;
  picogp_learner learner;
  OK(picogp_model_open(FACTORY_FILE, sizeof FACTORY_FILE, &model, NULL));
  OK(picogp_window_start(&model, 56, PICOGP_EVICT_BALANCED, memory, LEN(memory), &learner, NULL));
  follow("window, mean beside f64", &learner, WINDOW_MEAN);
  OK(picogp_basis_start(&model, 20, 0.98f, memory, LEN(memory), &learner, NULL));
  follow("basis, mean beside f64", &learner, BASIS_MEAN);
}

static void check_grid(void) {
  picogp_model model;
  picogp_prediction prediction;
  float mean = 0;
  OK(picogp_model_open(GRID_FILE, sizeof GRID_FILE, &model, NULL));
  EXPECT(picogp_predict(&model, PROBES[0], 2, &prediction, 1), PICOGP_UNSUPPORTED);
  EXPECT(picogp_mean(&model, (float[]){3, 0}, 2, &mean), PICOGP_OUTSIDE);
  OK(picogp_mean(&model, PROBES[0], 2, &mean));
  close_to("grid, mean", &mean, GRID_MEAN, 1, 1e-4f);
}

static void check_fixed_point(void) {
  picogp_fixed model;
  picogp_model in_floats;
  int32_t mean = 0;
  EXPECT(picogp_model_open(FIXED_FILE, sizeof FIXED_FILE, &in_floats, NULL), PICOGP_PRECISION);
  EXPECT(picogp_fixed_open(FACTORY_FILE, sizeof FACTORY_FILE, &model, NULL), PICOGP_PRECISION);
  OK(picogp_fixed_self_test(FIXED_FILE, sizeof FIXED_FILE, NULL));
  OK(picogp_fixed_open(FIXED_FILE, sizeof FIXED_FILE, &model, NULL));
  EXPECT(picogp_fixed_mean(&model, FIXED_POINT, 1, 0, &mean), PICOGP_COUNT);
  OK(picogp_fixed_mean(&model, FIXED_POINT, 2, 0, &mean));
  check("fixed point, mean", mean == FIXED_MEAN[0], "compared bit for bit");
}

static void count_instructions(void) {
  picogp_model model;
  picogp_learner learner;
  picogp_prediction prediction = {0};
  float mean = 0;
  OK(picogp_model_open(BENCHMARK_FILE, sizeof BENCHMARK_FILE, &model, NULL));
  OK(picogp_window_start(&model, 64, PICOGP_EVICT_BALANCED, memory, LEN(memory), &learner, NULL));
  COUNTED("mean", picogp_mean(&model, BENCHMARK_QUERY, 4, &mean));
  COUNTED("predict", picogp_predict(&model, BENCHMARK_QUERY, 4, &prediction, 1));
  COUNTED("learn", picogp_learn(&learner, BENCHMARK_QUERY, 4, &mean, 1, NULL));
  close_to("rbf, mean and sd", (float[]){mean, prediction.sd}, BENCHMARK_ANSWER, 2, 1e-4f);
}

int main(void) {
  check_file();
  check_fit();
  check_classes();
  check_learners();
  check_grid();
  check_fixed_point();
  count_instructions();
  return finish();
}

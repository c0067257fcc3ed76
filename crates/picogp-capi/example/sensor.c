// Corrects a pressure sensor for temperature. model.h is the calibration in firmware/examples:
//   picogp export bench.pgp --to c -o model.h

#include <picogp.h>
#include <stdio.h>

#include "model.h"

// Further from the calibration than this allows, a reading is not trusted.
#define LARGEST_SD 0.5f

static picogp_model model;

static picogp_status start_sensor(void) {
  // Checks this chip's answers against those that the desktop stored in the file.
  picogp_status status = picogp_self_test(model_bytes, MODEL_LEN, NULL);
  return status ? status : picogp_model_open(model_bytes, MODEL_LEN, &model, NULL);
}

static picogp_status print_pressure(uint16_t raw, float celsius) {
  const float point[MODEL_INPUTS] = {raw, celsius};
  picogp_prediction kpa;
  picogp_status status = picogp_predict(&model, point, MODEL_INPUTS, &kpa, MODEL_TARGETS);
  if (status) return status;

  if (kpa.sd_obs <= LARGEST_SD) {
    printf("%u counts at %g C: %.1f kPa\n", raw, celsius, kpa.mean);
  } else {
    printf("%u counts at %g C: outside the calibration\n", raw, celsius);
  }
  return PICOGP_OK;
}

int main(void) {
  picogp_status status = start_sensor();
  // Your ADC and thermometer go here.
  const float celsius[] = {31.5f, -5, 150};
  for (int i = 0; i < 3 && !status; i++) status = print_pressure(2000, celsius[i]);
  if (status) printf("sensor: %s\n", picogp_status_text(status));
  return status;
}

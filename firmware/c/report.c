#include "report.h"

#include <math.h>
#include <stdio.h>

static int passes, failures;

void print_count(const char *name, uint32_t ticks) {
  // A tick is 40 ns, and QEMU lets 128 ns pass for each instruction.
  printf("     instructions in %s: %lu\n", name, (ticks & 0xffffff) * 40 / 128);
}

void check(const char *name, bool passed, const char *detail) {
  ++*(passed ? &passes : &failures);
  printf("%s %s: %s\n", passed ? "ok  " : "FAIL", name, detail);
}

void expect(const char *call, picogp_status found, picogp_status expected) {
  if (found != expected) check(call, false, picogp_status_text(found));
}

void close_to(const char *name, const float *found, const float *expected, size_t len, float limit) {
  float worst = 0;
  for (size_t i = 0; i < len; i++) {
    float error = fabsf(found[i] - expected[i]);
    if (error > worst || isnan(error)) worst = error;
  }
  char detail[40];
  snprintf(detail, sizeof detail, "off by %.1e, limit %g", worst, limit);
  check(name, worst <= limit, detail);
}

int finish(void) {
  printf("%d passed, %d failed\n", passes, failures);
  return failures > 0;
}

// Prints a line per check, and keeps the score.

#include <picogp.h>

#define LEN(array) (sizeof(array) / sizeof(array)[0])

// Checks a call's status, and prints only a failure.
#define EXPECT(call, status) expect(#call, call, status)
#define OK(call) expect(#call, call, PICOGP_OK)

// Counts the instructions in a call.
#define COUNTED(name, call)                            \
  do {                                                 \
    uint32_t start = start_counter();                  \
    picogp_status status = call;                       \
    print_count(name, start - *SYSTICK_VALUE);         \
    expect(#call, status, PICOGP_OK);                  \
  } while (0)
#define SYSTICK_VALUE ((volatile uint32_t *)0xe000e018)

static inline uint32_t start_counter(void) {
  SYSTICK_VALUE[-1] = 0xffffff;  // the reload value
  SYSTICK_VALUE[-2] = 5;         // on, from the processor's clock
  return *SYSTICK_VALUE;
}

void print_count(const char *name, uint32_t ticks);
void check(const char *name, bool passed, const char *detail);
void expect(const char *call, picogp_status found, picogp_status expected);
void close_to(const char *name, const float *found, const float *expected, size_t len, float limit);
int finish(void);

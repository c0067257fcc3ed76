// Start-up for QEMU's mps2-an386, a Cortex-M4F. On a real chip your vendor's takes its place.
// newlib's `_start` clears RAM and calls main, with output and the exit status sent by semihosting.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

extern char __stack[], __data_start[], __data_end[], __data_load[];
void _start(void);

void reset(void) {
  *(volatile uint32_t *)0xe000ed88 |= 0xf << 20;  // switches on the FPU
  __asm volatile("dsb; isb" ::: "memory");
  memcpy(__data_start, __data_load, __data_end - __data_start);
  _start();
}

static void fault(void) { _Exit(EXIT_FAILURE); }

__attribute__((section(".vectors"), used)) static const struct {
  char *stack;
  void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {__stack, reset, fault, fault};

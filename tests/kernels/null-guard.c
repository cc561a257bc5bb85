// The second condition traps without the first.
#include "kernel.h"

word kernel(void *a, void *b, long n) {
  u32 *out = b, *maybe = n & 1 ? a : 0;
  if (maybe != 0 && *maybe > 1000) out[0] = 1;
  if (n == 0 || 1000 / n > 100) out[1] = 2;
  return 0;
}

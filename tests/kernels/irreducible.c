// A cycle with two entries is no natural loop.
#include "kernel.h"

word kernel(void *a, void *b, long n) {
  u32 *x = a, hash = 0;
  long i = 0;
  if (x[n + 1] & 1) goto odd;
even:
  hash = hash * 3 + x[i++];
odd:
  hash ^= x[i++];
  if (i < n) goto even;
  return hash;
}

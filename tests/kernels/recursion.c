// Inlining must stop.
#include "kernel.h"

static u32 paths(u32 depth, u32 seed) { return depth < 2 ? seed + depth : paths(depth - 1, seed) * 3 + paths(depth - 2, seed + 1); }

word kernel(void *a, void *b, long n) { return paths(n & 7, *(u32 *)a); }

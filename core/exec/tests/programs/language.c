// C without headers, whose output is the same on every target.
typedef __builtin_va_list va_list;
int printf(const char *, ...);
int vprintf(const char *, va_list);

struct small { int id; float weight; };
struct large { long long values[5]; };
struct flags { unsigned low : 3; int middle : 11; unsigned high : 17; };
typedef int quad __attribute__((vector_size(16)));

static volatile int one = 1;

static void mixed(const char *kinds, ...) {
  va_list list, copy;
  __builtin_va_start(list, kinds);
  __builtin_va_copy(copy, list);
  for (; *kinds; kinds++) {
    if (*kinds == 'i') printf("%d ", __builtin_va_arg(list, int));
    if (*kinds == 'l') printf("%lld ", __builtin_va_arg(list, long long));
    if (*kinds == 'd') printf("%g ", __builtin_va_arg(list, double));
    if (*kinds == 'D') printf("%.2Lf ", __builtin_va_arg(list, long double));
    if (*kinds == 'p') printf("%s ", __builtin_va_arg(list, char *));
    if (*kinds == 's') printf("%g ", __builtin_va_arg(list, struct small).weight);
    if (*kinds == 'L') printf("%lld ", __builtin_va_arg(list, struct large).values[4]);
  }
  vprintf("| %d %lld %.1f\n", copy);
  __builtin_va_end(copy);
  __builtin_va_end(list);
}

__attribute__((noinline)) static struct large doubled(struct large copy) {
  for (int i = 0; i < 5; i++) copy.values[i] *= 2;
  return copy;
}

__attribute__((noinline)) static int rows(int count) {
  int total = 0;
  for (int size = 1; size <= count; size++) {
    int row[size];
    for (int i = 0; i < size; i++) row[i] = i * size;
    total += row[size - one];
  }
  return total;
}

__attribute__((noinline)) static const char *season(int month) {
  switch (month) {
  case 0: return "winter";
  case 1: return "spring";
  case 2: return "summer";
  case 3: return "autumn";
  default: return "none";
  }
}

#ifdef __wasm__
static int threaded(void) { return 6; }
#else
static int threaded(void) {
  static void *const program[] = {&&add, &&add, &&triple, &&end};
  int at = one - 1, value = 0;
  goto *program[at];
add: value++; goto *program[++at];
triple: value *= 3; goto *program[++at];
end: return value;
}
#endif

static void loops(int count) {
  static unsigned char bytes[200];
  static float reals[200];
  unsigned sum = 0, greatest = 0, odd = 0;
  for (int i = 0; i < count; i++) bytes[i] = i * 37, reals[i] = i * 0.25f;
  for (int i = 0; i < count; i++) {
    sum += bytes[i] > 200 ? 255 : bytes[i] + 55;
    greatest = bytes[i] > greatest ? bytes[i] : greatest;
    odd += __builtin_popcount(bytes[i]) + (int)reals[i];
  }
  printf("%u %u %u\n", sum, greatest, odd);
}

int main(void) {
  struct large large = {{1, 2, 3, 4, 5 * one}}, twice = doubled(large);
  mixed("ildpsLiDidddddddddl", 1, 1LL << 40, 2.5, "text", (struct small){1, 0.5f}, twice, -3, 7.25L, 4, 1., 2., 3., 4.,
        5., 6., 7., 8., 9., -1LL);
  struct flags flags;
  flags.middle = -5 * one, flags.low = 9 * one, flags.high = 70000;
  printf("%lld %d %d %d %d %s %d\n", large.values[4], flags.low, flags.middle, flags.high, rows(20 * one), season(2 * one),
         threaded());
  quad lanes = {one, 2, 3, 4}, mask = lanes > 2;
  lanes = __builtin_shufflevector(lanes * lanes, mask, 3, 6, 0, 5);
  lanes[one + 2] = 8;
  printf("%d %d %d %d\n", lanes[0], lanes[one], lanes[2], lanes[3]);
  int product, expected = 4;
  _Atomic int counter = one;
  counter += 3;
  int overflows = __builtin_mul_overflow(1 << 20, one << 12, &product);
  int swapped = __c11_atomic_compare_exchange_strong(&counter, &expected, 9, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  printf("%d %d %d %d %x %d\n", overflows, product, swapped, counter, __builtin_bswap32(0x1020304 * one), __builtin_clz(one));
  unsigned _BitInt(100) wide = (unsigned _BitInt(100))one << 99;
  printf("%llu %.3f %u\n", (unsigned long long)(wide / 1000000007 / 1000003), (double)((long double)one / 3), (unsigned)(4e9 * one));
  loops(199 * one);
  return 5;
}

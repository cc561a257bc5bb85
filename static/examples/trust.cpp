static int checked_half(int x) {
  if (x & 1) throw x;
  return x / 2;
}

extern "C" int half_or_negated(int x) {
  try {
    return checked_half(x);
  } catch (int odd) {
    return -odd;
  }
}

extern "C" double integrate(double scale) {
  double area = 0;
  for (double x = 0; x < 100; x += 1)
    area += scale * x * x;
  return area;
}

extern "C" unsigned sum(const unsigned *x, long n) {
  unsigned total = 0;
  for (long i = 0; i < n; i++)
    total += x[i];
  return total;
}

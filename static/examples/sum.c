unsigned sum(const unsigned *x, long n) {
  unsigned total = 0;
  for (long i = 0; i < n; i++)
    total += x[i];
  return total;
}

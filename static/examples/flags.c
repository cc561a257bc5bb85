// `scale` looks as if it could change.
int weigh(const int *x, int n) {
  int scale = 1, total = 0;
  for (int i = 0; i < n; i++) {
    if (scale != 1) scale = 2;
    total += scale * x[i];
  }
  return total;
}

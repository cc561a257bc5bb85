// Both loops read the same numbers, and each sum keeps its own order when they are fused.
double variance(const double *x, int n) {
  double sum = 0, squares = 0;
  for (int i = 0; i < n; i++) sum += x[i];
  for (int i = 0; i < n; i++) squares += x[i] * x[i];
  return squares / n - (sum / n) * (sum / n);
}

// No trip needs another, so they can run in any order.
void center(double *x, int n, double mean) {
  for (int i = 0; i < n; i++) x[i] -= mean;
}

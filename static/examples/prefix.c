// Each sum needs the one before. The second statement alone could be vectorized.
void prefix(int *restrict sums, int *restrict tripled, int n) {
  for (int i = 1; i < n; i++) {
    sums[i] += sums[i - 1];
    tripled[i] = 3 * sums[i];
  }
}

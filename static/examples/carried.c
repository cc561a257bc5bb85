// Each sum needs the one before.
void prefix(int *restrict sums, int *restrict tripled, int n) {
  for (int i = 1; i < n; i++) {
    sums[i] += sums[i - 1];
    tripled[i] = 3 * sums[i];
  }
}

// Each cell needs two others that come before it.
void smooth(unsigned grid[64][64]) {
  for (int i = 1; i < 64; i++)
    for (int j = 1; j < 63; j++) grid[i][j] = (grid[i - 1][j + 1] + grid[i][j - 1]) / 2;
}

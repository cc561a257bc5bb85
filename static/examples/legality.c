void matmul(int *restrict c, const int *a, const int *b, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      int sum = 0;
      for (long k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void stencil(unsigned (*grid)[8], long rows) {
  for (long i = 1; i < rows; i++)
    for (long j = 0; j < 7; j++)
      grid[i][j] = grid[i - 1][j + 1] + 1;
}

// A binary has no `restrict`, so a jam tests for overlap, unless there is a promise.
void matmul(int *restrict c, const int *a, const int *b, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      int sum = 0;
      for (long k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void matvec(int (*restrict matrix)[8], int *restrict vector, int *restrict out, long rows) {
  for (long i = 0; i < rows; i++) {
    int sum = 0;
    for (long j = 0; j < 8; j++) sum += matrix[i][j] * vector[j];
    out[i] = sum;
  }
}

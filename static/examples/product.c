// c += a × b, as a textbook writes it: the innermost loop goes down a column of b.
void multiply(unsigned c[restrict 48][48], unsigned a[restrict 48][48], unsigned b[restrict 48][48]) {
  for (int i = 0; i < 48; i++)
    for (int j = 0; j < 48; j++)
      for (int k = 0; k < 48; k++) c[i][j] += a[i][k] * b[k][j];
}

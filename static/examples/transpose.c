// One of the two arrays is walked down its columns, whichever loop is inside.
void transpose(int n, float to[restrict n][n], float from[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[j][i] = from[i][j];
}

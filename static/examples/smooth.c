// Each cell needs the one above it and to the right, at the distance (1, -1), and the one to its left.
void smooth(unsigned grid[64][64]) {
  for (int i = 1; i < 64; i++)
    for (int j = 1; j < 63; j++) grid[i][j] = (grid[i - 1][j + 1] + grid[i][j - 1]) / 2;
}

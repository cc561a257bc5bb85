// Each element reads the one above it and to the right, which a jammed loop has not written yet.
void stencil(unsigned (*grid)[8], long rows) {
  for (long i = 1; i < rows; i++)
    for (long j = 0; j < 7; j++) grid[i][j] = grid[i - 1][j + 1] + 1;
}

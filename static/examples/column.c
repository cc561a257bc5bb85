// Each trip multiplies to find its row, and extends the product. What `cleared` ends as needs no loop.
int clear_column(int *grid, int rows) {
  int cleared = 0;
  for (int i = 0; i < rows; i++) {
    grid[i * 10] = 0;
    cleared++;
  }
  return cleared;
}

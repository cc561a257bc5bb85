struct cell {
  char kind;
  int weight[3];
};

int weight(struct cell grid[][8], int row, int column, int which) {
  return grid[row][column].weight[which];
}

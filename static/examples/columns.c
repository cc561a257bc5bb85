// The inner loop goes down a column, so each trip is a whole row away from the last.
void brighten(int image[64][64], int amount) {
  for (int column = 0; column < 64; column++)
    for (int row = 0; row < 64; row++) image[row][column] += amount;
}

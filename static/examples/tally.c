// The total can stay in a register, since `restrict` says that it is not among the numbers.
void tally(long *restrict total, const int *x, int n) {
  for (int i = 0; i < n; i++) *total += x[i];
}

// Adds up two numbers a trip. With an odd count it jumps into the middle, so the cycle has two entries.
int sum_in_pairs(const int *x, int n) {
  int sum = 0;
  if (n % 2) goto odd;
  while (n > 0) {
    sum += x[--n];
  odd:
    sum += x[--n];
  }
  return sum;
}

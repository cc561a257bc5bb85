// The two arrays may overlap, so vectors need a test before the loop.
void add(int *to, const int *from, int n) {
  for (int i = 0; i < n; i++) to[i] += from[i];
}

// Each lane adds up its own part.
int positives(const int *x, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    if (x[i] > 0) sum += x[i];
  return sum;
}

// Each trip needs the one before, so there can be no lanes.
void running_total(int *x, int n) {
  for (int i = 1; i < n; i++) x[i] += x[i - 1];
}

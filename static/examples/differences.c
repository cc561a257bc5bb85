// Only the first trip has no element before it, and no trip changes `absolute`.
void differences(int *to, const int *from, int n, int absolute) {
  for (int i = 0; i < n; i++) {
    int step = i == 0 ? 0 : from[i] - from[i - 1];
    if (absolute) step = step < 0 ? -step : step;
    to[i] = step;
  }
}

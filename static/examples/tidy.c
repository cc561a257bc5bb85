// Something for each scalar pass to do.
void scale(int *restrict out, const int *in, int n, int a, int b) {
  for (int i = 0; i < n; i++) {
    int unused = in[i] - a;
    int v = in[i] * 8 + (a * b + 0);
    if (v < 0) v = 0;
    out[i] = v + in[i];
  }
}

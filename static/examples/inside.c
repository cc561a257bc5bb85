void inside(int x, int y, int *hits, const int *limit) {
  if (x >= 0 && x < 640 && y >= 0 && y < 480) ++*hits;
  if (limit && *limit < x) *hits = 0;
}

enum mode { ADD, SCALE, CLAMP };

static int apply(enum mode mode, int x, int y) {
  if (mode == ADD) return x + y;
  if (mode == SCALE) return x * y / 256;
  return x < y ? x : y;
}

int blend(int a, int b, int weight) {
  return apply(ADD, apply(SCALE, a, weight), apply(SCALE, b, 256 - weight));
}

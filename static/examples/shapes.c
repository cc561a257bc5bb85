struct class {
  int sides;
  int (*area)(int);
  void (*release)(const struct class *);
  const struct class *base;
};

static int square_area(int size) { return size * size; }
static void keep(const struct class *class) {}

static const struct class polygon = {3, 0, keep, 0};
static const struct class square = {4, square_area, keep, &polygon};

int measure(int size) {
  const struct class *class = &square;
  int total = class->area(size) + class->sides - class->base->sides;
  class->base->release(class);
  return total;
}

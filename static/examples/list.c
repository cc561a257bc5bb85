// Walking the list and working on its values can go on side by side.
struct node {
  struct node *next;
  unsigned value;
};

unsigned digest(const struct node *node) {
  unsigned hash = 17;
  for (; node; node = node->next)
    hash = hash * 31 + node->value / 7;
  return hash;
}

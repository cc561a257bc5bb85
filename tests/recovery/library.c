// Calls, frames, arrays on the stack and globals, whose recovery is to be proved.

long combine(long, long);
void fill(int *, int);
int printf(const char *, ...);
void *malloc(__SIZE_TYPE__);
void abort(void);

static int counter = 3;
int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
static const char *const names[] = {"one", "two"};
struct node { struct node *next; int value; };

int bump(int by) {
  counter += by;
  return counter + table[by & 7];
}

long twice(long x) { return combine(x, 1) + combine(x, 2); }

long forward(long x) { return combine(x, 5); }

int weigh(int n) {
  int cells[10], sum = 0;
  fill(cells, 10);
  for (int i = 0; i < n && i < 10; i++) sum += cells[i];
  return sum;
}

void greet(unsigned i) { printf("%s %d\n", names[i & 1], bump(1)); }

struct node *push(struct node *list, int value) {
  struct node *first = malloc(sizeof *first);
  if (!first) abort();
  first->next = list;
  first->value = value;
  return first;
}

int apply(int (*f)(int), int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += f(i);
  return sum;
}

// A loop with two entries.
unsigned tangle(unsigned *cells, long n) {
  unsigned hash = cells[n] & 1;
  long i = 0;
  if (hash) goto inside;
  do {
    hash = hash * 3 + cells[i++];
  inside:
    hash ^= cells[i++];
  } while (i < n);
  return hash;
}

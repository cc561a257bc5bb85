// Functions that use up the budgets of `explore`, each in another way.

int many_paths(const unsigned char *bytes) {
  int count = 0;
  for (int i = 0; i < 64; i++)
    if (bytes[i] > 100) count++;
  return count;
}

int sorts(int *numbers) {
  for (int i = 1; i < 24; i++)
    for (int j = i; j > 0 && numbers[j - 1] > numbers[j]; j--) {
      int moved = numbers[j];
      numbers[j] = numbers[j - 1];
      numbers[j - 1] = moved;
    }
  return numbers[0];
}

int factors(unsigned a, unsigned b) { return a > 1 && b > 1 && (unsigned long)a * b == 4611686018427387847ul; }

int hashes(unsigned long x) {
  for (int i = 0; i < 40; i++) {
    x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
    if (x == 12345) return i;
  }
  return -1;
}

int shuffles(const unsigned char *key) {
  unsigned char state[256];
  for (int i = 0; i < 256; i++) state[i] = i;
  for (int i = 0, j = 0; i < 256; i++) {
    j = (j + state[i] + key[i % 8]) & 255;
    unsigned char moved = state[i];
    state[i] = state[j];
    state[j] = moved;
  }
  return state[7] == 200;
}

int sieves(unsigned n) {
  static char is_composite[20000];
  for (int i = 2; i < 20000; i++)
    for (int j = 2 * i; !is_composite[i] && j < 20000; j += i) is_composite[j] = 1;
  return n < 20000 && is_composite[n];
}

int iterates(double x) {
  for (int i = 0; i < 30; i++) {
    x = x / (x - 1.5);
    if (x > 1e6) return i;
  }
  return -1;
}

unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct link { struct link *next; int value; };

int follows(const struct link *link) {
  int count = 0;
  for (; link; link = link->next) count += link->value == 7;
  return count;
}

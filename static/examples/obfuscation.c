void tick(void);

// Shifts a byte until its top bit is set.
unsigned char normalize(unsigned char x) {
  while (x != 0 && x < 128) {
    x <<= 1;
    tick();
  }
  return x;
}

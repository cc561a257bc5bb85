// A tiny interpreter: a loop, a switch, and work on single bytes.
unsigned run(const unsigned char *code, long n) {
  unsigned acc = 0;
  for (long i = 0; i < n; i++) {
    switch (code[i]) {
    case 0: acc += 1; break;
    case 1: acc *= 3; break;
    case 2: acc >>= 1; break;
    case 3: acc ^= 0x5500; break;
    case 4: acc = ~acc; break;
    case 5: acc &= ~0xffu; break;
    case 6: acc = acc > 100; break;
    case 7: acc -= 7; break;
    case 8: acc <<= 4; break;
    case 9: acc |= 1; break;
    case 10: acc += i; break;
    }
  }
  return acc;
}

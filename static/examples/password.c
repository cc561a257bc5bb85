// A password check that does not hold the password.
int check(const char *guess) {
  static const unsigned char secret[] = {0x36, 0x47, 0x29, 0x85, 0x46, 0x5a, 0xf4};
  unsigned key = 0x5a;
  for (int i = 0; i < 7; i++) {
    if ((unsigned char)(guess[i] ^ key) != secret[i]) return 0;
    key = key * 5 + guess[i];
  }
  return guess[7] == 0;
}

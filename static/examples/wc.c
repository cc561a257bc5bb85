int count_lines(const unsigned char *text, long length, int *totals) {
  int lines = 0, words = 0, letters = 0, inside = 0;
  for (long i = 0; i < length; i++) {
    if (text[i] == '\n') lines++;
    if (text[i] <= ' ') {
      inside = 0;
    } else {
      words += !inside;
      inside = 1;
      letters++;
    }
  }
  totals[0] = words;
  totals[1] = letters;
  return lines;
}

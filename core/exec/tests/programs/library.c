// The built-in C library, with its corners.
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int one = 1;

static void formats(void) {
  const char *integers[] = {"%d", "%5d", "%-5d", "%05d", "%+.3d", "% d", "%.0d", "%#x", "%#08X", "%#o", "%hhd", "%hu", "%08.3i"};
  const int numbers[] = {0, 7, -300, INT_MIN};
  for (int i = 0; i < 4; i++, puts(""))
    for (int j = 0; j < 13; j++) printf(integers[j], numbers[i]), putchar('|');
  const char *floats[] = {"%f", "%.0f", "%#.0f", "%+09.2f", "%e", "%.0E", "%g", "%#g", "%.17g", "%-9.1G", "%a", "%.1a", "%.0g"};
  const double reals[] = {0, -0., 0.5, 1.5, 2.5, 0.004, 0.006, 9.9999996, 999999.4, 1e-5, 123456789, 1e100, 5e-324, -INFINITY, NAN};
  for (int i = 0; i < 15; i++, puts(""))
    for (int j = 0; j < 13; j++) printf(floats[j], reals[i]), putchar('|');
  char short_buffer[6], *long_buffer;
  int length = snprintf(short_buffer, sizeof short_buffer, "%s-%zu", "abcd", sizeof(int) * one);
  asprintf(&long_buffer, "%*d|%-*.*s|%c%%|%p|%llx", -4, 1, 6, 2, "xyz", 'q', NULL, -1LL);
  fprintf(stdout, "%d %s %s %.25Lg %Le\n", length, short_buffer, long_buffer, 1.0L / 3 * one, LDBL_MAX);
  free(long_buffer);
}

static void reading(void) {
  const char *texts[] = {" 42x", "-0x1F", "0x", "077", "99999999999999999999", "-9223372036854775808", "+", "1e3", "1e+",
                         ".5.", "0x1.8p1", "-inf", "1e999", "0.1", "5.", "1e-320"};
  for (int i = 0; i < 16; i++) {
    char *whole_end, *real_end;
    errno = 0;
    long whole = strtol(texts[i], &whole_end, 0);
    double real = strtod(texts[i], &real_end);
    printf("%ld [%s] %a [%s] %d", whole, whole_end, real, real_end, errno);
    printf(" %llu\n", strtoull(texts[i], NULL, 10));
  }
  int a, b, used;
  float c;
  char word[8], line[32], *last = NULL;
  size_t room;
  int count = scanf("%d%i %f%7s", &a, &b, &c, word);
  printf("%d: %d %d %g %s\n", count, a, b, c, word);
  ungetc(getchar() + 1, stdin);
  fputs(fgets(line, sizeof line, stdin), stdout);
  while (getline(&last, &room, stdin) > 0) fwrite(last, 1, strlen(last), stdout);
  printf(" %d", scanf("%d", &a));
  count = sscanf("key_1=12345,x", "%[a-z_0-9]=%2d%*d%n,%d", word, &a, &used, &b);
  printf(" %d %d %s %d %d\n", !!feof(stdin), count, word, a, used);
}

static void strings(void) {
  char text[40] = "  one,two;;three ", padded[6], *rest, *copy = strdup(text + one);
  for (char *token = strtok(text, " ,;"); token; token = strtok(NULL, " ,;")) printf("<%s>", token);
  for (char *cursor = copy, *field; (field = strsep(&cursor, ";"));) printf("[%s]", field);
  strncpy(padded, text + 2, sizeof padded);
  strncat(strcat(strcpy(text, padded), "-on"), "e-more", 2);
  memmove(text + 1, text, 4);
  printf(" %s %d %s %s %s %zu %zu", text, padded[5], strrchr(text, 'o'), strstr(text, "e-"), strpbrk(text, "-n"),
         strspn(text, "no"), strcspn(text, "-"));
  printf(" %d %d %d %d", strcmp(text, "p") < 0, strncmp(text, "oox", 2), strcasecmp(padded, "ONE"), memcmp(text, "oa", 2) > 0);
  printf(" %d %s %s\n", memchr(text, 'z', 9) == NULL, strtok_r(text, "-", &rest), strerror(ERANGE * one));
  for (int c = EOF; c < 256; c += 3)
    printf("%d%d%d%d%d%d%x", !!isalpha(c), !!isdigit(c), !!isspace(c), !!(ispunct)(c), !!isxdigit(c), !!isprint(c), toupper(c));
  puts("");
}

static int by_tens(const void *a, const void *b) { return *(const int *)a / 10 - *(const int *)b / 10; }
static int by_text(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static void sorting(void) {
  int *numbers = NULL, key = 53;
  srand(7);
  for (int i = 0; i < 37; i++) (numbers = realloc(numbers, (i + 1) * sizeof *numbers))[i] = rand() % 100;
  qsort(numbers, 37, sizeof *numbers, by_tens);
  for (int i = 0; i < 37; i++) printf("%d ", numbers[i]);
  const char *names[] = {"pear", "fig", "apple"};
  qsort(names, 3, sizeof *names, by_text);
  div_t parts = div(-17 * one, 5);
  ldiv_t long_parts = ldiv(-17 * one, -5);
  printf("%s %td %d %d %ld\n", names[1], (int *)bsearch(&key, numbers, 37, sizeof key, by_tens) - numbers, parts.quot,
         parts.rem, long_parts.rem);
}

static void mathematics(double x) {
  int exponent;
  double whole, fraction = modf(x, &whole), significand = frexp(x, &exponent);
  printf("%.12g %.12g %.12g %.12g %.12g %.12g %g %g", sin(x), cos(x), exp(x), log(fabs(x)), pow(2.5, x), atan2(x, 2), sinf(x), cbrtf(x));
  printf(" %a %a %g %g %g %g %ld %g %g %g %d", sqrt(x * x + 1), fma(x, x, 0.1), floor(x), round(x), rint(x), fmod(x, 2), lround(x),
         whole, fraction, significand, exponent);
  printf(" %.21Lg %g %g %d %d\n", sqrtl(x * x + 1), ldexp(x, 3), fmax(x, NAN), isnan(x / 0), isinf(x / 0));
}

static jmp_buf escape;

static void descend(int depth) {
  if (depth == 0) longjmp(escape, 4);
  descend(depth - one);
  puts("not reached");
}

static void farewell(void) { puts("the end"); }

int main(void) {
  atexit(farewell);
  formats();
  reading();
  strings();
  sorting();
  mathematics(2.5 * one);
  mathematics(-7.3 * one);
  int code = setjmp(escape);
  if (!code) descend(5);
  exit(code);
}

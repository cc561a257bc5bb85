// What a process needs of the world around it: arguments, input, callbacks, variadic calls, jumps and an end.
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static __thread int own = 41;
static int constructed;
static jmp_buf back;

__attribute__((constructor)) static void first(void) { constructed = 7; }

static void last(void) { puts("goodbye"); }

static int by_size(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void report(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vfprintf(stdout, format, list);
  va_end(list);
}

__attribute__((noinline)) static void descend(int depth) {
  if (depth == 0) longjmp(back, 5);
  descend(depth - 1);
  puts("never");
}

int main(int count, char **arguments) {
  atexit(last);
  int *numbers = calloc(count, sizeof *numbers);
  for (int i = 1; i < count; i++) numbers[i] = atoi(arguments[i]);
  qsort(numbers, count, sizeof *numbers, by_size);
  for (int i = 0; i < count; i++) printf("%d ", numbers[i]);

  char word[16], *large = malloc(1 << 21);
  int read = scanf("%15s %d", word, &numbers[0]);
  strcpy(large + 2000000, word);
  own += read;
  errno = 0;
  report("%s %d %d %d %d %d %d %d %d %lld %.3f %g\n", large + 2000000, numbers[0], own, constructed, errno, 5, 6, 7, 8,
         1LL << 40, sqrt(numbers[0]), (double)powf(count, 2));
  free(large);
#ifndef STATIC
  int jumped = setjmp(back);
  if (!jumped) descend(count);
  printf("back with %d\n", jumped);
#endif
  fputs("to the other stream\n", stderr);
  return count;
}

// What a test program needs in place of a C library, on RISC-V Linux.
typedef __SIZE_TYPE__ size_t;

int main(void);

static void system_call(long number, long first, const void *second, long third) {
  register long a0 __asm__("a0") = first, a2 __asm__("a2") = third, a7 __asm__("a7") = number;
  register const void *a1 __asm__("a1") = second;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}

static char output[1 << 16];
static long length;

int putchar(int character) { return output[length++] = character; }

void _start(void) {
  int status = main();
  system_call(64, 1, output, length);
  system_call(93, status, 0, 0);
}

void *memset(void *to, int byte, size_t size) {
  for (size_t i = 0; i < size; i++) ((char *)to)[i] = byte;
  return to;
}

void *memmove(void *to, const void *from, size_t size) {
  for (size_t done = 0; done < size; done++) {
    size_t i = to < from ? done : size - 1 - done;
    ((char *)to)[i] = ((const char *)from)[i];
  }
  return to;
}

void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }

size_t strlen(const char *text) {
  size_t size = 0;
  while (text[size]) size++;
  return size;
}

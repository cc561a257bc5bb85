// Loops as people write them. After each function stand the passes that must apply to it, and be proved.
typedef unsigned u32; typedef unsigned char u8;
void add(u32 *x, u32 *y, long n) { for (int i = 0; i < n; i++) y[i] += x[i]; }
// loop-vectorize indvars loop-peel
void add_two(int *a, int *b, int *c, int n) { for (int i = 0; i < n; i++) c[i] = a[i] + b[i]; }
// loop-vectorize
void down(int *x, int *y, int n) { for (int i = n - 1; i >= 0; i--) y[i] = x[i] * 3; }
// loop-vectorize indvars
void down_unsigned(int *x, unsigned n) { for (unsigned i = n; i > 0; i--) x[i - 1] += i; }
// loop-vectorize
void unsigned_neighbours(int *x, int *y, unsigned n) { for (unsigned i = 0; i < n; i++) y[i] = x[i + 1] - x[i]; }
// loop-vectorize indvars
void cursors(int *p, int *end, int *q) { while (p != end) *q++ = *p++ + 1; }
// loop-vectorize
void cursor_and_countdown(int *p, int n) { while (n--) *p++ = n; }
// loop-vectorize
int squares(int *x, int n) { int s = 0; for (int i = 0; i < n; i++) s += x[i] * x[i]; return s; }
// loop-vectorize
int max(int *x, int n) { int m = x[0]; for (int i = 1; i < n; i++) if (x[i] > m) m = x[i]; return m; }
// loop-vectorize
int min(int *x, int n) { int m = 99; for (int i = 0; i < n; i++) m = x[i] < m ? x[i] : m; return m; }
// loop-vectorize
int count(int *x, int n, int k) { int c = 0; for (int i = 0; i < n; i++) if (x[i] == k) c++; return c; }
// loop-vectorize
u8 bytes(u8 *x, int n) { u8 s = 0; for (int i = 0; i < n; i++) s ^= x[i]; return s; }
// loop-vectorize
void widen(u8 *x, int *y, int n) { for (int i = 0; i < n; i++) y[i] = x[i]; }
// loop-vectorize
void clamp(int *x, int n) { for (int i = 0; i < n; i++) if (x[i] < 0) x[i] = 0; }
// loop-vectorize
void either(int *restrict x, int *restrict y, int n) { for (int i = 0; i < n; i++) if (x[i] & 1) y[i] += 1; else y[i] -= x[i]; }
// loop-vectorize
void divide(int *x, int *restrict y, int n) { for (int i = 0; i < n; i++) y[i] = x[i] ? 100 / x[i] : 0; }
// loop-vectorize
void scale(u32 *row, u32 *factor, long n) { for (long i = 0; i < n; i++) row[i] *= *factor; }
// loop-vectorize
void saxpy(float *x, float *y, float a, int n) { for (int i = 0; i < n; i++) y[i] = a * x[i] + y[i]; }
// loop-vectorize
void far(int *x, int lo, int n) { for (int i = lo; i < n; i++) x[i + 4] = x[i] + 1; }
// loop-vectorize
void shift(int *x, int k, int n) { for (int i = 0; i < n; i++) x[i + k] = x[i] + 1; }
// loop-vectorize
void stride(int *restrict x, int *restrict y, int n) { for (int i = 0; i < n; i++) y[i] = x[2 * i] + x[2 * i + 1]; }
// loop-vectorize loop-reduce
void gather(int *restrict x, int *restrict y, u8 *restrict at, int n) { for (int i = 0; i < n; i++) y[i] = x[at[i]]; }
// loop-vectorize
void diff(int *restrict x, int *restrict y, int n) { int p = 0; for (int i = 0; i < n; i++) { int v = x[i]; y[i] = v - p; p = v; } }
// loop-vectorize
void swap(int *x, int *y, int n) { for (int i = 0; i < n; i++) { int t = x[i]; x[i] = y[i]; y[i] = t; } }
// loop-vectorize
int last(int *x, int n) { int v = 0, i; for (i = 0; i < n; i++) v = x[i] + 1; return v + i; }
// loop-vectorize indvars
int find(int *x, int n, int k) { int i; for (i = 0; i < n; i++) if (x[i] == k) break; return i; }
// indvars loop-peel
int g(int);
void calls(int *x, int n, int mode) { for (int i = 0; i < n; i++) { if (mode) x[i] = g(i); else g(x[i]); } }
// loop-unswitch loop-peel
void switches(int *x, int n, int mode) { for (int i = 0; i < n; i++) switch (mode) { case 0: x[i]++; break; case 1: case 2: x[i] = 0; break; case 3: return; default: x[i] *= 2; } }
// loop-unswitch
void matmul(int *restrict a, int *restrict b, int *restrict c, int n) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j]; }
// licm loop-reduce indvars
void rows(int *a, int *b, int n, int m, int f) { for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i * m + j] = f > 2 ? b[j] : i; }
// loop-vectorize loop-unswitch loop-reduce loop-peel
int closed(int n, int c) { int s = 7, t = 0; for (int i = 0; i < n; i++) { s += 3; t += c; } return s + t; }
// loop-vectorize indvars
long closed_down(int n) { long s = 0; int i; for (i = n; i > 0; i -= 3) s += 2; return s + i; }
// loop-vectorize indvars
int total; int data[64];
void global_total(int n) { for (int i = 0; i < n; i++) total += data[i]; }
// licm
void fixed(void) { for (int i = 0; i < 64; i++) data[i] = i * i; }
// loop-vectorize
int local(int *x, int n) { int acc[2] = {0, 0}; for (int i = 0; i < n; i++) { acc[0] += x[i]; acc[1] = x[i]; } return acc[0] + acc[1]; }
// licm
void wide(long *x, int n, long s) { for (int i = 0; i < n; i++) x[i] = i * s; }
// loop-vectorize indvars
void duff(u8 *to, u8 *from, int count) { int n = (count + 3) / 4; switch (count % 4) { case 0: do { *to++ = *from++; case 3: *to++ = *from++; case 2: *to++ = *from++; case 1: *to++ = *from++; } while (--n > 0); } }
// fix-irreducible loop-peel
int jump(int *x, int n) { int s = 0, i = 0, j = 0; if (x[0]) goto in; for (i = 0; i < n; i++) for (j = 0; j < n; j++) { s += x[j]; in: s ^= i; } return s; }
// fix-irreducible
void two_stores(int *a, int *b, int *c, int n) { for (int i = 0; i < n; i++) { b[i] = a[i] + 1; c[i] = a[i] * 2; } }
// loop-vectorize
void two_restricted(int *restrict a, int *restrict b, int *restrict c, int n) { for (int i = 0; i < n; i++) { b[i] = a[i] + 1; c[i] = a[i] * 2; } }
// loop-vectorize
struct V { int *data; int n; };
void held(struct V *v) { int *d = v->data, n = v->n; for (int i = 0; i < n; i++) d[i] *= 2; }
// loop-vectorize
void copy_if(int *a, int *b, int n) { for (int i = 0; i < n; i++) if (a[i] > 0) b[i] = a[i]; }
// loop-vectorize
void reversed(int *a, int *b, int n) { for (int i = 0; i < n; i++) b[i] = a[n - 1 - i]; }
// loop-vectorize
struct P { int x, y; };
void points(struct P *p, int n) { for (int i = 0; i < n; i++) { p[i].x += 1; p[i].y -= p[i].x; } }
// loop-vectorize
long long_sum(int *x, unsigned long n) { long s = 0; for (unsigned long i = 0; i < n; i++) if (x[i] > 0) s += x[i]; return s; }
// loop-vectorize
void stencil(double *a, double *b, int n) { for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i] + a[i + 1]) / 3; }
// loop-vectorize
void upto(short *a, int n) { for (int i = 0; i <= n; i++) a[i] = a[i] > 0 && a[i] < 9 ? a[i] : -a[i]; }
// loop-vectorize
void restricted_cursors(int *restrict p, int *restrict q, int n) { while (n-- > 0) *q++ += *p++; }
// loop-vectorize
void total_by_cursor(int *restrict p, int *end, long *restrict s) { for (; p < end; p++) *s += *p; }
// licm
int other[64];
void global_cursors(int n) { int *p = data, *q = other; for (int i = 0; i < n; i++) *q++ = *p++; }
// loop-vectorize
int local_arrays(int n) { int a[32], b[32]; for (int i = 0; i < 32; i++) a[i] = i ^ n; for (int i = 0; i < 32; i++) b[i] = a[i] * 2; return b[n & 31]; }
// loop-vectorize
void cube(int (*a)[8][8], int n) { for (int i = 0; i < n; i++) for (int j = 0; j < 8; j++) for (int k = 0; k < 8; k++) a[i][j][k] += i * j * k; }
// loop-vectorize loop-reduce indvars
int early(int *restrict x, int *restrict s, int n) { for (int i = 0; i < n; i++) { *s = *s + x[i]; if (x[i] == 0) return i; } return -1; }
// licm
int two_modes(int *x, int n, int a, int b) { int s = 0; for (int i = 0; i < n; i++) { if (a && b > 3) s += x[i]; if (a) s++; } return s; }
// loop-vectorize loop-unswitch
int triangle(int n) { int s = 0; for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) s += 2; return s; }
// loop-vectorize indvars
int rectangle(int n, int m) { int s = 0; for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) s++; return s; }
// loop-vectorize indvars
unsigned countdown_sum(unsigned n, unsigned c) { unsigned s = 1; while (n--) s += c; return s; }
// loop-vectorize indvars
long wide_sum(int n, long c) { long s = 0; for (int i = 0; i < n; i++) s += c; return s; }
// loop-vectorize indvars
int do_while(int n, int c) { int i = 0, s = 0; do { s += c; i += 2; } while (i < n); return s * i; }
// loop-vectorize indvars
void byte_counter(u8 *x, int n) { for (u8 i = 0; i < n; i++) x[i] += i; }
// loop-vectorize
void unknown_step(int *x, int n, int k) { for (int i = 0, j = 0; i < n; i++, j += k) x[i] = j; }
// loop-vectorize
void every_other(int *x, int n) { for (int i = 0; i < n; i += 2) x[i] = x[i + 1]; }
// loop-vectorize
void column(int *restrict a, int *restrict b, int n) { for (int i = 0; i < n; i++) b[i] = a[i * n]; }
// loop-vectorize loop-reduce
void add_first_row(int *a, int n, int m) { for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i * m + j] += a[j]; }
// loop-vectorize loop-reduce
void outer_counter(int *a, int n, int m) { int k = 3; for (int i = 0; i < n; i++) { for (int j = 0; j < m; j++) a[k] += k * j; k += 2; } }
// licm loop-reduce indvars
void running_index(int *a, int n, int m) { int k = 0; for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[k++] = i; }
// loop-vectorize indvars

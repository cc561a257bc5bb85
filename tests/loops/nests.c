// Nests as people write them. After each function stand the pipelines that must apply to it, and be proved.
#include <stddef.h>
#define N 40
double A[N][N], B[N][N], C[N][N];
int limit;

void columns(int m[N][N]) { for (int j = 0; j < N; j++) for (int i = 0; i < N; i++) m[i][j] += i; }
// loop-interchange loop-tile loop-skew loop-reverse loop-unroll-and-jam loop-tile,loop-interchange loop-interchange,loop-tile
int column_sum(int m[N][N], int n) { int s = 0; for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) s += m[i][j]; return s; }
// loop-interchange loop-tile loop-skew loop-reverse loop-rotate,loop-interchange
int count_odd(int m[N][N]) { int c = 0; for (int j = 0; j < N; j++) for (int i = 0; i < N; i++) if (m[i][j] & 1) c++; return c; }
// loop-interchange loop-tile
float float_sum(float *x, int n) { float s = 0; for (int i = 0; i < n; i++) s += x[i] * x[i]; return s; }
// loop-tile
float regrouped(float m[N][N]) { float s = 0; for (int j = 0; j < N; j++) for (int i = 0; i < N; i++) s += m[i][j]; return s; }
// loop-skew assume<reassoc>,loop-interchange
void globals(void) { for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) for (int k = 0; k < N; k++) C[i][j] += A[i][k] * B[k][j]; }
// loop-interchange loop-tile<size=8> loop-unroll-and-jam loop-unroll-and-jam<count=3>
void flat(int n, float *a, float *b, float *c) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j]; }
// loop-interchange loop-tile loop-unroll-and-jam<count=2>
void with_sum(int n, double a[restrict n][n], double b[restrict n][n], double c[restrict n][n]) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { double s = 0; for (int k = 0; k < n; k++) s += a[i][k] * b[k][j]; c[i][j] = s; } }
// loop-interchange loop-tile loop-unroll-and-jam loop-rotate,loop-interchange
void gemm(int n, double alpha, double beta, double c[N][N], double a[N][N], double b[N][N]) { int i, j, k; for (i = 0; i < n; i++) { for (j = 0; j < n; j++) c[i][j] *= beta; for (k = 0; k < n; k++) for (j = 0; j < n; j++) c[i][j] += alpha * a[i][k] * b[k][j]; } }
// loop-interchange loop-tile loop-distribute loop-unroll-and-jam<count=2> assume<noalias>,loop-distribute,loop-tile
void initialized(int n, double *restrict y, double a[restrict N][N], double *restrict x) { for (int i = 0; i < n; i++) { y[i] = 0; for (int j = 0; j < n; j++) y[i] += a[i][j] * x[j]; } }
// loop-distribute loop-distribute,loop-interchange loop-unroll-and-jam
void jacobi(int t, int n, double a[restrict N][N], double b[restrict N][N]) { while (t-- > 0) { for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++) b[i][j] = a[i][j - 1] + a[i][j + 1] + a[i - 1][j] + a[i + 1][j]; for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++) a[i][j] = b[i][j] / 4; } }
// loop-interchange loop-tile loop-reverse
void seidel(int n, double a[N][N]) { for (int i = 1; i <= n - 2; i++) for (int j = 1; j <= n - 2; j++) a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + a[i + 1][j - 1]) / 3; }
// loop-skew loop-skew,loop-tile loop-skew,loop-interchange loop-skew<factor=2>,loop-tile loop-skew<factor=2>,loop-interchange loop-skew<factor=3>,loop-interchange
void upper(int n, int m[N][N]) { for (int i = 0; i < n; i++) for (int j = i + 1; j < n; j++) m[j][i] = m[i][j]; }
// loop-interchange loop-tile loop-reverse
void downwards(int n, int m[N][N]) { for (int i = n - 1; i >= 0; i--) for (int j = N - 1; j > 0; j--) m[i][j] = i - j; }
// loop-interchange loop-tile loop-reverse loop-unroll-and-jam
void strides(int n, int m[N][N]) { for (int i = 0; i < n; i += 3) for (int j = 1; j < n; j += 2) m[i][j] ^= j; }
// loop-interchange loop-tile loop-reverse
void sizes(size_t rows, size_t width, char *restrict to, char *restrict from) { for (size_t i = 0; i < rows; i++) for (size_t j = 0; j < width; j++) to[j * rows + i] = from[i * width + j]; }
// loop-interchange loop-tile
void unsigneds(unsigned n, int *x) { for (unsigned j = 0; j < n; j++) for (unsigned i = 0; i < n; i++) x[i * n + j]++; }
// loop-interchange
void cube(int n, int m, int k, float v[n][m][k]) { for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) for (int l = 0; l < k; l++) v[i][j][l] += 1; }
// loop-interchange loop-tile<size=4>
void halves(int n, int m[N][N]) { for (int i = 0; i < n / 2; i++) for (int j = 0; j < n / 2; j++) m[i][j] = 7; }
// loop-interchange loop-tile
void loaded(int m[restrict N][N]) { int n = limit; for (int i = 0; i < n; i++) for (int j = 0; j < n + 1; j++) m[i][j]--; }
// loop-interchange loop-tile loop-unroll-and-jam
struct point { int x; short y; };
void records(struct point p[N][N], int d) { for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) { int first = i * 3; p[j][i].x = first / d; p[j][i].y = p[j][i].x > 0 ? 1 : 2; } }
// loop-interchange loop-tile loop-distribute
void cursor(int *p, int n) { for (int i = 0; i < n; i++) *p++ = i; }
// loop-reverse loop-tile
void shifted(int *x, int n, int k) { for (int i = 0; i < n; i++) x[i + k] = x[i] + 1; }
// loop-reverse
void sparse(int n, int *restrict start, double *restrict value, double *restrict y) { for (int i = 0; i < n; i++) { double s = 0; int end = start[i + 1]; for (int k = start[i]; k < end; k++) s += value[k]; y[i] = s; } }
// loop-reverse<loop=%for.cond> loop-tile<loop=%for.cond>
void three(int *x, int *y, int *z, int n) { for (int i = 0; i < n; i++) x[i] = i; for (int i = 0; i < n; i++) y[i] = x[i] * 2; for (int i = 0; i < n; i++) z[i] = y[i] + x[i]; }
// loop-fusion loop-rotate,loop-fusion loop-fusion,loop-distribute
double two_sums(double *x, int n) { double s = 0, q = 0; for (int i = 0; i < n; i++) s += x[i]; for (int i = 0; i < n; i++) q += x[i] * x[i]; return q - s * s; }
// loop-fusion loop-rotate,loop-fusion loop-fusion,loop-distribute
void offsets(int *restrict x, int *restrict y, int n) { for (int i = 0; i < n; i++) x[i] = i; for (int i = 1; i <= n; i++) y[i] = x[i - 1]; }
// loop-fusion
void planes(int a[restrict N][N], int b[restrict N][N]) { for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) a[i][j] = i + j; for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) b[i][j] = a[i][j] * a[i][j]; }
// loop-fusion loop-rotate,loop-fusion
void backwards(int *restrict x, int *restrict y, int n) { for (int i = 1; i < n; i++) { y[i] = x[i - 1]; x[i] = i; } }
// loop-distribute loop-rotate,loop-distribute
int conditional(int *restrict x, int *restrict y, int *restrict z, int n) { int c = 0; for (int i = 0; i < n; i++) { if (x[i] > 0) y[i] = 1; else c++; switch (x[i] & 3) { case 1: z[i] = 5; break; case 2: z[i] = 6; } } return c; }
// loop-distribute loop-rotate,loop-distribute
void two_inner(int n, int a[restrict N][N], int *restrict x, int *restrict y) { for (int i = 0; i < n; i++) { int s = 0; for (int j = 0; j < n; j++) s += a[i][j] * x[j]; y[i] = s; for (int j = 0; j < n; j++) a[i][j] -= s; } }
// loop-unroll-and-jam loop-unroll-and-jam<count=2>
void short_rows(int m[4][N], int *restrict x) { for (int i = 0; i < 4; i++) for (int j = 0; j < N; j++) m[i][j] += x[j]; }
// loop-unroll-and-jam<full> loop-unroll-and-jam<count=2>
int filled(int *a, int *b, int n) { int s = 0; for (int i = 0; i < n; i++) { a[i] = 1; s += b[i]; } return s; }
// loop-distribute
int counted(int *a, int *b, int n) { int i; for (i = 0; i < n; i++) { a[i] = 1; b[i] = 2; } return i; }
// loop-distribute
void twins(int *restrict a, unsigned *restrict b, int n, int k) { int x = 0; unsigned y = 0; for (int i = 0; i < n; i++) { a[i] = x; x += k; } for (int i = 0; i < n; i++) { b[i] = y; y += k; } }
// loop-fusion
void stepped(int a[][N], int n, int k) { int x = 0; for (int i = 0; i < n; i++) { for (int j = 0; j < N; j++) a[i][j] = x; x += k; } }
// loop-unroll-and-jam<count=3>
void unused(int a[][N], int n) { unsigned s = 0; for (int i = 0; i < n; i++) for (int j = 0; j < N; j++) { s += j; a[i][j] = 1; } }
// loop-interchange
int local(int k) { int m[8][8], s = 0; for (int j = 0; j < 8; j++) for (int i = 0; i < 8; i++) m[i][j] = i * k + j; for (int j = 0; j < 8; j++) for (int i = 0; i < 8; i++) s += m[i][j]; return s; }
// loop-interchange loop-fusion
void skewed_twice(unsigned *y, int n) { for (long i = 1; i <= n; i++) for (int j = 0; j < 8; j++) y[i * 8 + j] = 3 * y[j]; }
// loop-skew,loop-reverse loop-skew,loop-skew
void long_rows(int *a, int *b, long n) { for (long i = 1; i < 7; i++) for (long j = 1; j < n; j++) a[i * n + j] = b[(i - 1) * n + j + 1]; }
// loop-unroll-and-jam<count=2> loop-interchange
void two_arrays(unsigned x[restrict][64], unsigned y[restrict][64], long n) { for (long i = 2; i < n; i++) for (long j = 2; j < 30; j++) { x[i - 1][j - 1] = x[i][j + 1] * 3 + x[i][j] + i; y[i + 2][j] = y[i][j + 1] * 3 + x[i + 2][j] + i; } }
// loop-unroll-and-jam<count=2>

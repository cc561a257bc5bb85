// The area under a parabola, with a counter that is a double.
double integrate(double scale) {
  double area = 0;
  for (double x = 0; x < 100; x += 1)
    area += scale * x * x;
  return area;
}

void note(int event) noexcept;

struct Guard {
  int id;
  ~Guard() { note(id); }
};

static int checked_half(int x) {
  Guard guard{1};
  if (x & 1) throw x;
  return x / 2;
}

extern "C" int half_or_negated(int x) {
  try {
    return checked_half(x);
  } catch (int odd) {
    return -odd;
  }
}

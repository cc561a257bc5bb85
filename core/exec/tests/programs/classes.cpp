// Virtual calls, casts, static objects and exceptions.
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <typeinfo>
#include <vector>

struct Noisy {
  int id;
  ~Noisy() { std::printf("~%d(%d) ", id, std::uncaught_exceptions()); }
};

struct Root { int root = 1; virtual ~Root() = default; virtual int value() const { return root; } };
struct Left : virtual Root { int left = 2; };
struct Right : virtual Root { int right = 3; int value() const override { return right; } };
struct Both : Left, Right { Noisy noisy{4}; };
struct Hidden : private Root {};
struct Failure : std::runtime_error { Failure() : std::runtime_error("mine") {} };
struct Plain : std::exception {};

static Noisy global{5};
static Both both;

[[gnu::noinline]] static void fail(int kind) {
  Noisy guard{kind};
  Left left;
  switch (kind) {
  case 0: throw Both();
  case 1: throw &both;
  case 2: throw "text";
  case 3: throw Failure();
  case 4: throw Plain();
  case 5: throw Hidden();
  case 6: std::vector<int>(2).at(kind); break;
  case 7: std::function<void()>()(); break;
  case 8: (void)dynamic_cast<Right &>(static_cast<Root &>(left)); break;
  case 9:
    try { throw Noisy{90}; } catch (Noisy &) {
      try { throw; } catch (...) {}
      throw std::out_of_range("second");
    }
  case 10: throw 7L;
  }
}

int main() {
  std::exception_ptr kept;
  for (int kind = 0; kind < 12; kind++, std::puts("")) try {
      static Noisy once{6};
      fail(kind);
    } catch (const Right &right) {
      std::printf("right %d %d ", right.right, right.root);
    } catch (const Root *root) {
      std::printf("pointer %d ", root->value());
    } catch (const Root &) {
      std::printf("root ");
    } catch (const char *text) {
      std::printf("%s ", text);
    } catch (const std::exception &error) {
      std::printf("%s %d ", error.what(), dynamic_cast<const std::logic_error *>(&error) != nullptr);
    } catch (...) {
      kept = std::current_exception();
    }
  try { std::rethrow_exception(kept); } catch (long number) { std::printf("%ld ", number); }
  std::shared_ptr<Left> left = std::make_shared<Both>();
  int (Root::*method)() const = &Root::value;
  std::printf("%d %d %s %s\n", dynamic_cast<Right &>(*left).right, (*left.*method)(), typeid(*left).name(), typeid(int).name());
  delete[] new Noisy[2]{{7}, {8}};
}

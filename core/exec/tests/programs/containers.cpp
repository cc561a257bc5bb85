// The parts of libstdc++ that are not in its headers.
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

using std::cout;
using std::string;

static void strings() {
  string text = "hello", dots(3, '.');
  text += " world";
  text = "<" + text + dots + '>' + std::to_string(-42);
  text.insert(1, "well, ").erase(2, 1).replace(0, 1, 2, '[').append(text, 3, 4);
  text.erase(text.begin() + 1);
  text.pop_back();
  string moved = std::move(text), other(moved.rbegin(), moved.rend());
  std::swap(moved, dots);
  moved.resize(20, '!');
  cout << dots << ' ' << moved << ' ' << other.substr(2, 5) << ' ' << dots.size() << dots.back() << (dots < other) << (moved == "x");
  cout << ' ' << dots.find("lo") << ' ' << dots.rfind('l') << ' ' << dots.find_first_of("aeo", 7) << ' '
       << dots.find_last_not_of("0123456789l, ") << ' ' << (dots.find('?') == string::npos) << ' ' << std::stoi("17x") << '\n';
  try { dots.substr(99); } catch (const std::out_of_range &error) { cout << error.what() << '\n'; }
  try { throw std::invalid_argument(other + "?"); } catch (const std::exception &error) { cout << error.what() << std::endl; }
}

static void formats() {
  cout << std::setw(6) << -12 << std::left << std::setfill('*') << std::setw(4) << "ab" << std::internal << std::setw(5) << -3L;
  cout << ' ' << std::hex << std::showbase << 255u << ' ' << -1 << std::dec << ' ' << true << std::boolalpha << false;
  cout << ' ' << 0.1f << ' ' << 1e20 << ' ' << std::fixed << std::setprecision(2) << 2.675 << ' ' << std::scientific << 1234.5L;
  cout << ' ' << ~0ull << std::flush << '\n';
}

static void reading() {
  int number;
  char character;
  double real;
  string word, line;
  std::cin >> number >> character >> word >> real;
  cout << number << character << word << real << '\n';
  if (!(std::cin >> number)) std::cin.clear();
  while (std::getline(std::cin, line)) cout << '[' << line << ']' << std::cin.eof();
  cout << number << '\n';
}

static void containers() {
  std::map<int, int> counts;
  unsigned state = 1, hash = 0;
  for (int i = 0; i < 3000; i++) {
    state = state * 1103515245 + 12345;
    int key = state >> 16 & 127;
    if ((state >> 24 & 3) < (i < 2000 ? 2 : 4)) counts.erase(key);
    else counts[key]++;
    if (!counts.empty()) hash = hash * 31 + counts.begin()->first + counts.rbegin()->first;
    if (i % 100 == 0)
      for (auto [key, count] : counts) hash = hash * 31 + key + count;
  }
  std::set<string> names{"pear", "fig", "apple"};
  std::list<int> list{3, 1, 4, 1, 5, 9, 2, 6}, other{7};
  list.sort(), list.reverse(), list.remove(1), list.swap(other), other.splice(++other.begin(), list);
  std::unordered_map<string, int> lengths;
  for (int i = 1; i < 40; i++) lengths[string(i % 11, 'k') + std::to_string(i)] = i;
  cout << hash << ' ' << counts.size() << ' ' << *--names.end();
  for (int item : other) cout << ' ' << item;
  for (auto &entry : lengths) cout << ' ' << entry.second;
  cout << '\n';
}

int main() {
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  strings();
  reading();
  formats();
  containers();
}

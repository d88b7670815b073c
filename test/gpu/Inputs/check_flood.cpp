// Reads the compact records of stress.cu, and counts them.
#include <iostream>
#include <limits>
#include <vector>

int main() {
  std::ios::sync_with_stdio(false);
  std::vector<unsigned> next_pass;
  unsigned long whole = 0;
  unsigned long torn = 0;
  unsigned long disordered = 0; // or doubled
  while (std::cin.ignore(std::numeric_limits<std::streamsize>::max(), '[').good()) {
    unsigned v[5] = {};
    char mark = 0;
    for (unsigned& value : v)
      std::cin >> value >> mark;
    if (!(std::cin >> mark) || mark != ']' || v[2] != ~v[0] || v[3] != ~v[1] ||
        v[4] != (v[0] * 31) + v[1]) {
      ++torn;
      continue;
    }
    if (v[0] >= next_pass.size())
      next_pass.resize(v[0] + 1);
    disordered += v[1] < next_pass[v[0]] ? 1 : 0;
    next_pass[v[0]] = v[1] + 1;
    ++whole;
  }
  std::cout << whole << ' ' << torn << ' ' << disordered << '\n';
}

#include <cstdio>

void work(int count);

int main() {
  work(3);
  std::puts("finished");
}

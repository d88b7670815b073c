// NOLINTNEXTLINE(misc-unused-parameters): only the annotation uses it
void work(int count) {
  const int values[] = {1, 2, 3, 4};
  [[debug_print::shape(count)]] const int* first = values;
}

// The smallest use of the product. Its tests look for "[1, 2, 3]".
int main() { [[debug_print]] const int values[3] = {1, 2, 3}; }

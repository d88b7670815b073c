// Eigen's types print in logical order.
// REQUIRES: eigen
// RUN: %cxx %s -o %t -O0 -isystem %eigen && env DEBUG_PRINT_FORMAT=compact %t | FileCheck %s
#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>

int main() {
  int ramp[] = {0, 1, 2, 3, 4, 5};
  const Eigen::Matrix<int, 2, 3> matrix(ramp);
  const Eigen::TensorMap<Eigen::Tensor<int, 3>> columns(ramp, 1, 2, 3);
  const Eigen::TensorMap<Eigen::Tensor<int, 2, Eigen::RowMajor>> rows(ramp, 2, 3);
  [[debug_print(matrix, matrix.row(1), matrix.transpose(), columns, rows)]];
  // CHECK: name=matrix, {{.*}} shape=(2, 3), stride=(1, 2)
  // CHECK-NEXT: {{\[\[}}0, 2, 4, ], [1, 3, 5, ], ]
  // CHECK: [1, 3, 5, ]
  // CHECK: {{\[\[}}0, 1, ], [2, 3, ], [4, 5, ], ]
  // CHECK: {{\[\[\[}}0, 2, 4, ], [1, 3, 5, ], ], ]
  // CHECK: {{\[\[}}0, 1, 2, ], [3, 4, 5, ], ]
}

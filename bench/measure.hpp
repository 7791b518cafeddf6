#pragma once

#include <string>
#include <vector>

#include "pictures.hpp"
#include "rig.hpp"

namespace framelane::bench {

/// One side's times, in microseconds.
struct Times {
  /// A frame among many.
  double frame = 0;
  /// One call and the wait for its result. It is measured only on a GPU.
  double call = 0;
};

struct Measurement {
  Times framelane;
  Times peer;
  /// The peer's fastest way.
  std::string way;
  /// The time to copy as many bytes as the input and the output have.
  double floor = 0;
  int kernels = 0;
  std::vector<std::string> faults;
};

/// Times both sides and checks what each made. A side that throws is left at zero, with the reason among the faults.
[[nodiscard]] Measurement measure(const Rig& rig, const Case& job, const Scene& scene);

}  // namespace framelane::bench

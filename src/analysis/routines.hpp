#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "framelane/format.hpp"
#include "framelane/frame.hpp"

namespace framelane::analysis {

class Machine;

/// The memory of a `graph::Custom` stage on one frame, in the order in which the stage names it.
struct Ports {
  std::vector<PlaneView> inputs;
  std::vector<PlaneView> outputs;
  std::vector<std::uint8_t*> reads;
  std::vector<std::uint8_t*> writes;
  bool is_first_frame = false;
};

/// The kernels of one step, for one size of picture.
class Routine {
 public:
  virtual ~Routine() = default;

  /// It must not look into the memory, which may be a GPU's, or null when the kernels are only being counted.
  virtual void run(const Ports& ports, Machine& machine) const = 0;
  /// The header that has its kernels.
  [[nodiscard]] virtual const char* header() const = 0;
};

/// A routine, and the bytes of the buffers that it writes. Each of them starts as zeros.
struct Plan {
  std::shared_ptr<const Routine> routine;
  std::size_t result_bytes = 0;
  std::size_t scratch_bytes = 0;
  std::size_t state_bytes = 0;
};

enum class Items : std::uint8_t { blobs, corners, tracks };
enum class CornerMethod : std::uint8_t { shi_tomasi, harris, fast };

struct CornerSettings {
  CornerMethod method = CornerMethod::shi_tomasi;
  int most = 0;
  float quality = 0;
  int distance = 0;
};

/// Takes a plane. Writes the list and scratch.
[[nodiscard]] Plan find_blobs(Size size, int least_area);
[[nodiscard]] Plan find_corners(Size size, const CornerSettings& settings);
/// Takes a plane. Reads the corners, and the last frame's list and state. Writes the list, the state and scratch.
[[nodiscard]] Plan follow_tracks(Size size, const CornerSettings& corners);
/// Takes one or three planes, and gives a mask. Reads the last frame's state. Writes the state and scratch.
[[nodiscard]] Plan subtract_background(Size size, int channels, int threshold, int patience);
/// Gives a plane of marks for `Paint`. Reads a list with room for `most`, which was measured in a picture of size
/// `from`.
[[nodiscard]] Plan mark(Items items, int most, Size from, Size to);
/// Reads a list. Writes its first `near_bytes` to one buffer and the rest to another.
[[nodiscard]] Plan deliver(Items items, std::size_t near_bytes);

}  // namespace framelane::analysis

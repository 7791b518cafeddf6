#pragma once

#include <vector>

#include "framelane/jpeg.hpp"
#include "graph/graph.hpp"
#include "pipeline/parcel.hpp"

namespace framelane {

/// Has a GPU encode one output's planes instead of storing them.
void encode_instead_of_storing(graph::Graph& graph, int output, const FrameType& type, int quality);

class Jpeg::Impl {
 public:
  /// Drops the last frame, and returns what the next one's output is bound to: on the CPU a frame for its planes,
  /// and on a GPU the buffers that `encode_instead_of_storing` names.
  [[nodiscard]] View open(const FrameType& type, int quality, Device device);
  /// Says that the frame has been computed, or queued on this stream.
  void close(Stream stream);
  /// Takes a copy of a file that was made elsewhere.
  void hold(std::span<const std::uint8_t> file);

  [[nodiscard]] std::span<const std::uint8_t> bytes();

 private:
  enum class State : std::uint8_t { empty, closed, finished };

  State state_ = State::empty;
  int quality_ = 0;
  bool is_on_gpu_ = false;
  Parcel parcel_;
  /// What libjpeg is given, and what it makes.
  Frame planes_;
  std::vector<std::uint8_t> file_;
};

}  // namespace framelane

#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>

#include "io/sinks/sink.hpp"

struct GLFWwindow;

namespace framelane::preview {

/// A frame that OpenGL holds: grey of 8 to 16 bits, or rgb0.
struct Texture {
  unsigned name = 0;
  FrameType type{};
  io::Tags tags{};
};

/// Hands one output's frames to the thread that draws, so that neither ever waits for the other. Of its three textures
/// one is being filled, one is being drawn, and one holds the newest frame in between.
class Pane {
 public:
  /// `context` shares its textures with the window's, and is current nowhere.
  Pane(GLFWwindow* context, io::Outlet& outlet) : context_(context), outlet_(outlet) {}

  /// Fills textures on the calling thread, from the GPU's memory if there is one and otherwise from the host's.
  [[nodiscard]] std::unique_ptr<io::Sink> make_sink(std::optional<int> gpu, io::Context& context);
  /// Null before the first frame. OpenGL must have finished with the one before.
  [[nodiscard]] const Texture* newest();
  /// Counts a draw and its swap, if they showed a new frame.
  void count_drawing(io::Span span);

 private:
  class Filler;

  /// Returns whether the thread that draws has yet to be told.
  bool publish();

  GLFWwindow* context_;
  io::Outlet& outlet_;
  std::mutex mutex_;
  std::array<Texture, 3> textures_{};
  std::size_t filled_ = 0;
  std::size_t between_ = 1;
  std::size_t drawn_ = 2;
  bool is_fresh_ = false;
  bool is_uncounted_ = false;
};

/// What OpenGL calls the samples of such a frame.
struct GlFormat {
  int stored;
  unsigned channels;
  unsigned sample;
  int pixel_bytes;

  [[nodiscard]] static GlFormat of(Format format);
};

/// Throws an Error that reads "OpenGL could not <action>" if a call on this thread has failed.
void check_gl(std::string_view action);

}  // namespace framelane::preview

#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "framelane/device.hpp"
#include "framelane/frame.hpp"

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUgraphExec_st;
struct CUgraphicsResource_st;
struct CUmod_st;

/// The CUDA driver, loaded at run time. Every failure is an Error that names its cause.
namespace framelane::cuda {

/// A device and its primary context, which stays retained until the process ends.
struct Gpu {
  int index = 0;
  std::string name;
  /// 90 for sm_90.
  int architecture = 0;
  int multiprocessors = 0;
  /// 12040 for CUDA 12.4.
  int driver_version = 0;
  CUctx_st* context = nullptr;

  /// Starts CUDA on first use. Throws an Error that says why there is no such GPU.
  static const Gpu& get(int index);
  /// The GPU that holds this address. Throws a UsageError if none does.
  static const Gpu& holding(const void* address);

  /// Waits for the work of all its streams.
  void synchronise() const;
  /// Such as `0000:3b:00.0`.
  [[nodiscard]] std::string pci_address() const;
};

/// Starts CUDA, but opens no GPU.
[[nodiscard]] int gpu_count();
[[nodiscard]] int driver_version();

/// Makes a GPU's context current on this thread, and puts the caller's back afterwards. The functions below that
/// take no Gpu need one. Destructors need none.
class Current {
 public:
  explicit Current(const Gpu& gpu);
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current();
};

[[nodiscard]] std::shared_ptr<std::uint8_t> allocate_device(const Gpu& gpu, std::size_t bytes);
[[nodiscard]] std::shared_ptr<std::uint8_t> allocate_pinned(const Gpu& gpu, std::size_t bytes);
/// New device memory that holds these bytes by the time the call returns.
[[nodiscard]] std::shared_ptr<std::uint8_t> upload(const Gpu& gpu, std::span<const std::byte> bytes);
/// Copies device memory that nothing is writing, and waits for no other work.
void download(const Gpu& gpu, const std::uint8_t* from, std::span<std::uint8_t> to);

/// Queues a copy between views of one format and size, with any strides, in any kinds of memory.
void copy_async(const View& from, const View& to, Stream stream);
void copy_async(const void* from, void* to, std::size_t bytes, Stream stream);
void zero_async(void* device_memory, std::size_t bytes, Stream stream);
void synchronise(Stream stream);

/// A stream that does not wait for CUDA's default one.
[[nodiscard]] std::shared_ptr<CUstream_st> make_stream(const Gpu& gpu);

class Event {
 public:
  /// Sleeping leaves the core to others, and spinning returns some tens of microseconds sooner.
  enum class Waiting : std::uint8_t { sleeps, spins };

  explicit Event(const Gpu& gpu, Waiting waiting = Waiting::sleeps);
  /// One that notes when the GPU reaches it. Waiting for it spins.
  [[nodiscard]] static Event timed(const Gpu& gpu);

  void record(Stream stream);
  /// Makes later work on `stream` wait for what was recorded.
  void hold(Stream stream) const;
  /// Returns when what was recorded is done.
  void wait() const;
  /// Both must be timed, and done.
  [[nodiscard]] std::chrono::duration<double> since(const Event& earlier) const;

 private:
  Event(const Gpu& gpu, unsigned flags);

  std::shared_ptr<CUevent_st> event_;
};

/// Work that has been captured as a graph, which runs again without the cost of its launches.
class Replay {
 public:
  /// What `queue` puts on the stream is not run.
  Replay(const Gpu& gpu, Stream stream, const std::function<void()>& queue);

  void launch(Stream stream) const;

 private:
  std::shared_ptr<CUgraphExec_st> graph_;
};

/// An OpenGL texture that a GPU fills from its own memory. The texture's context must be current for every call.
class Texture {
 public:
  /// Whether this GPU is the one that OpenGL draws with.
  [[nodiscard]] static bool can_be_shared_with(const Gpu& gpu);

  /// `name` is a two-dimensional texture of one, two or four channels, which must keep its size.
  Texture(const Gpu& gpu, unsigned name);

  /// Queues a copy of a frame that has one plane, and the texture's size and bytes for each pixel.
  void fill(const View& from, Stream stream) const;

 private:
  std::shared_ptr<CUgraphicsResource_st> resource_;
};

struct LaunchShape {
  std::array<unsigned, 2> blocks{1, 1};
  std::array<unsigned, 2> threads{1, 1};
  unsigned shared_bytes = 0;
  /// Lets the kernel start while the one before it drains, on sm_90 and later. The kernel must then execute
  /// `griddepcontrol.wait` before it touches memory.
  bool early_start = false;
};

class Kernel {
 public:
  /// `image` is a CUBIN or PTX, and `entry` an `extern "C"` function in it.
  Kernel(const Gpu& gpu, const std::string& image, const char* entry);

  /// `arguments` points at each of the function's parameters.
  void launch(const LaunchShape& shape, std::span<void*> arguments, Stream stream) const;

 private:
  std::shared_ptr<CUmod_st> module_;
  CUfunc_st* function_ = nullptr;
  bool can_start_early_;
};

}  // namespace framelane::cuda

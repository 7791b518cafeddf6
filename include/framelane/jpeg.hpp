#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "framelane/api.hpp"

namespace framelane {

/// Where a pipeline that ends in `jpeg` puts a frame's file. It keeps its memory from one frame to the next, so use
/// one for each frame that is to be in flight. One thread at a time may use it, which need not be the pipeline's.
class FRAMELANE_API Jpeg {
 public:
  Jpeg();
  Jpeg(Jpeg&&) noexcept;
  Jpeg& operator=(Jpeg&&) noexcept;
  ~Jpeg();

  /// The latest frame's file, in host memory, until this is given to a pipeline again.
  ///
  /// After a run on a GPU it waits for that frame and for nothing later. After one on the CPU it does the encoding,
  /// so that several frames can be encoded at once on the caller's threads.
  [[nodiscard]] std::span<const std::uint8_t> bytes();

 private:
  friend class Pipeline;
  friend class Writer;
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framelane

#pragma once

#include <memory>

#include "framelane/api.hpp"
#include "framelane/device.hpp"

namespace framelane {

/// What a pipeline's steps remember of earlier frames, such as the one that `diff` compares with.
///
/// Swapping it between pipelines lets one carry on where another left off, and lets one pipeline serve several cameras.
/// A history that does not fit the pipeline or the frame is forgotten.
class FRAMELANE_API History {
 public:
  History();
  History(History&&) noexcept;
  History& operator=(History&&) noexcept;
  ~History();

  /// On a GPU the copying is queued on `stream`.
  [[nodiscard]] History copy(Stream stream = nullptr) const;
  /// Forgets the last frame, so that it can be computed again. It cannot go back further.
  void rewind();
  void clear();

 private:
  friend class Engine;
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace framelane

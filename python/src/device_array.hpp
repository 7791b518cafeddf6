#pragma once

#include <memory>

#include "array.hpp"
#include "block.hpp"
#include "framelane/gpu.hpp"
#include "interpreter.hpp"

namespace framelane::python {

/// A picture on a GPU, or a batch of them, which other libraries take without a copy.
struct DeviceArray {
  /// Compact.
  Array array;
  FrameType type;
  std::shared_ptr<Block> block;
  /// It stands after the work that writes the array. Null if that is done.
  std::shared_ptr<const Fence> written;

  /// Makes later work on the stream wait for the pixels, and keeps their memory from reuse until that work is done.
  void use_on(Stream stream) const;
};

void bind_device_array(nb::module_& module);

}  // namespace framelane::python

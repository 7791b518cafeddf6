#include "framelane/device.hpp"

#include <fmt/format.h>

#include <charconv>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/driver.hpp"
#include "framelane/error.hpp"
#include "image/names.hpp"

namespace framelane {

Device parse_device(std::string_view text) {
  if (text == "auto") return {};
  if (text == "cpu") return Device::cpu();
  if (text == "cuda") return Device::cuda();
  if (constexpr std::string_view prefix = "cuda:"; text.starts_with(prefix)) {
    int index = -1;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + prefix.size(), end, index).ptr == end && index >= 0) return Device::cuda(index);
  }
  throw UsageError(fmt::format("{} is not a device: use auto, cpu, cuda or cuda:N", quote(text)));
}

std::string name(Device device) {
  if (device.kind == Device::Kind::cuda) return fmt::format("cuda:{}", device.index);
  return device.kind == Device::Kind::cpu ? "cpu" : "auto";
}

std::string why_unusable(Device device) {
  try {
    if (device.kind == Device::Kind::cuda) cuda::compiler_version(cuda::Target::of(cuda::Gpu::get(device.index)));
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace framelane

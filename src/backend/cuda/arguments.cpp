#include "backend/cuda/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "backend/cuda/schedule.hpp"
#include "framelane/error.hpp"

namespace framelane::cuda {
namespace {

/// Every field starts at a multiple of this, so that the host need not know any field's own alignment.
constexpr std::size_t field_alignment = 8;

/// The offset of the last row from the first. Kernels count bytes in 32 bits.
std::ptrdiff_t last_row_offset(const PlaneView& view, PlaneShape shape) {
  const std::ptrdiff_t offset = view.stride * (shape.rows - 1);
  if (std::abs(offset) + shape.row_bytes > INT_MAX - 256) {
    throw UsageError(fmt::format("a plane of {} rows with a stride of {} bytes is past the GPU's limit of 2 GiB",
                                 shape.rows, view.stride));
  }
  return offset;
}

int stride_of(const PlaneView& view, PlaneShape shape) {
  return last_row_offset(view, shape) == 0 ? 0 : static_cast<int>(view.stride);
}

kernels::Source source_of(const PlaneView& view, PlaneShape shape) {
  const auto last_row = static_cast<int>(last_row_offset(view, shape));
  const std::uint8_t* lowest = view.data + std::min(last_row, 0);
  const auto begin = static_cast<int>(reinterpret_cast<std::uintptr_t>(lowest) % 4);
  return {.data = lowest - begin,
          .stride = stride_of(view, shape),
          .first_row = begin - std::min(last_row, 0),
          .begin = begin,
          .end = begin + std::abs(last_row) + static_cast<int>(shape.row_bytes)};
}

}  // namespace

std::string Arguments::add(std::string_view type, const std::string& key, const graph::ParamBytes& bytes) {
  const auto [field, is_new] = expressions_.try_emplace(fmt::format("{} {}", type, key));
  if (is_new) {
    const std::string name = fmt::format("a{}", expressions_.size());
    field->second = "args." + name;
    declarations_ += fmt::format("  alignas({}) {} {};\n", field_alignment, type, name);
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    bytes_.resize((bytes_.size() + field_alignment - 1) / field_alignment * field_alignment);
  }
  return field->second;
}

std::string Arguments::add_bound(std::string_view type, std::size_t size, const Binding& binding) {
  const std::size_t offset = bytes_.size();
  std::string expression = add(type, std::to_string(binding.buffer), graph::ParamBytes(size));
  if (bytes_.size() > offset) bindings_.emplace(offset, binding);
  return expression;
}

std::string Arguments::source(graph::BufferId buffer, PlaneShape shape) {
  return add_bound("Source", sizeof(kernels::Source), {Binding::Kind::source, buffer, shape});
}

std::string Arguments::destination(graph::BufferId buffer, PlaneShape shape) {
  return add_bound("Destination", sizeof(kernels::Destination), {Binding::Kind::destination, buffer, shape});
}

std::string Arguments::address(std::string_view type, graph::BufferId buffer) {
  return add_bound(fmt::format("{}*", type), sizeof(void*), {Binding::Kind::address, buffer, {}});
}

std::string Arguments::params(const std::string& key, const graph::Stencil& stencil, const int* table) {
  const std::string type = fmt::format("{}::Params", stencil.name);
  if (stencil.measured_params) return fmt::format("{}[0]", address(type, *stencil.measured_params));
  const auto with_table = [&](graph::ParamBytes bytes) {
    if (table != nullptr) std::memcpy(bytes.data(), &table, sizeof table);
    return bytes;
  };
  const std::size_t offset = bytes_.size();
  std::string expression = add(type, key, with_table(stencil.params));
  if (stencil.first_params && bytes_.size() > offset) {
    changing_[offset] = {with_table(*stencil.first_params), with_table(stencil.params)};
  }
  return expression;
}

std::span<std::byte> Arguments::bind(std::span<const PlaneView> buffers, bool first_frame) {
  const auto put = [&](std::size_t offset, const auto& value) { std::memcpy(&bytes_[offset], &value, sizeof value); };
  for (const auto& [offset, binding] : bindings_) {
    const PlaneView& view = buffers[binding.buffer];
    switch (binding.kind) {
      case Binding::Kind::source:
        put(offset, source_of(view, binding.shape));
        break;
      case Binding::Kind::destination:
        put(offset, kernels::Destination{view.data, stride_of(view, binding.shape)});
        break;
      case Binding::Kind::address:
        put(offset, view.data);
        break;
    }
  }
  for (const auto& [offset, params] : changing_) {
    std::ranges::copy(first_frame ? params.first : params.later, &bytes_[offset]);
  }
  return bytes_;
}

}  // namespace framelane::cuda

#pragma once

#include <cstring>

#include "backend/cpu/program.hpp"

/// What the nodes of fetches share. Each makes a row of interleaved pixels, and touches no byte outside a row.
namespace framelane::cpu {

template <class T>
void put_sample(std::uint8_t* row, std::ptrdiff_t index, int value) {
  const auto sample = static_cast<T>(value);
  std::memcpy(row + index * static_cast<std::ptrdiff_t>(sizeof sample), &sample, sizeof sample);
}

/// `make_row(input, y, out)` writes row y.
template <class MakeRow>
Node node_reading(graph::BufferId buffer, MakeRow make_row) {
  return {.writes_exactly = true,
          .run = [=](const Place& place, int y) { make_row(place.buffers[buffer], y, place.out().row(y)); }};
}

[[nodiscard]] Node node_of(const graph::Median& median, const Fetched& pixels);
[[nodiscard]] Node node_of(const graph::Turn& turn, const Fetched& pixels);
[[nodiscard]] Node node_of(const graph::Sum& down, const Fetched& pixels);
[[nodiscard]] Node node_of(const graph::Flood& flood, const Fetched& pixels);

}  // namespace framelane::cpu

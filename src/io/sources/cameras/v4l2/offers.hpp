#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/sources/cameras/modes.hpp"
#include "io/sources/cameras/v4l2/device.hpp"

/// The modes that a driver lists. It need not list sizes or rates, and then those lists are empty.
namespace framelane::io::v4l2 {

[[nodiscard]] std::vector<std::uint32_t> offered_fourccs(const Device& device);
[[nodiscard]] std::vector<Sizes> offered_sizes(const Device& device, std::uint32_t fourcc);
[[nodiscard]] std::vector<Rates> offered_rates(const Device& device, std::uint32_t fourcc, Size size);

/// Lines for the user, in which formats with the same sizes, and sizes with the same rates, are put together.
[[nodiscard]] std::vector<std::string> list_modes(const Device& device);

}  // namespace framelane::io::v4l2

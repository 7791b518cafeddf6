#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/picture.hpp"

namespace framelane::io {

enum class StillCodec : std::uint8_t { jpeg, png, tiff, pgm, ppm };

/// The bytes of a file that holds a picture as the codec's sink takes it. `output`
/// names the file in messages. Any number of threads may call it.
[[nodiscard]] std::vector<std::uint8_t> encode_still(StillCodec codec, const Picture& picture,
                                                     const std::string& output);

}  // namespace framelane::io

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "framelane/pipeline.hpp"
#include "ops/parameter.hpp"

namespace framelane::ops {

/// x264's and x265's, from the fastest to the one that compresses best.
inline constexpr std::array<std::string_view, 9> presets{"ultrafast", "superfast", "veryfast", "faster",  "fast",
                                                         "medium",    "slow",      "slower",   "veryslow"};

/// What an `h264` or `hevc` step asks for. With only its codec given, it is a sink's default encoder.
struct Compression {
  enum class Encoder : std::uint8_t { automatic, nvenc, software };

  ValueKind codec = ValueKind::h264;
  Encoder encoder = Encoder::automatic;
  /// Bits a second.
  std::optional<int> bitrate{};
  std::optional<int> quality{};
  /// An index into `presets`.
  std::optional<std::size_t> preset{};

  [[nodiscard]] static Compression of(ValueKind codec, const Arguments& arguments);
};

/// What a `jpeg` step asks for. As it starts, it is a sink's default encoder.
struct JpegSettings {
  int quality = 90;
  /// The picture is converted to the one that loses least.
  std::vector<Format> formats{Format::yuv420p, Format::yuv422p, Format::yuv444p, Format::gray};

  [[nodiscard]] static JpegSettings of(const Arguments& arguments);
};

}  // namespace framelane::ops

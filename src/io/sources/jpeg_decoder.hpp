#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "io/picture.hpp"

namespace framelane::io {

/// A JPEG file as libjpeg decodes it, which is how browsers and most viewers show it.
class JpegDecoder {
 public:
  /// Reads the header, and takes no memory for pixels.
  explicit JpegDecoder(const std::filesystem::path& path);
  ~JpegDecoder();

  /// Grey or RGB. Nothing for a file that libjpeg does not take: another kind, or a JPEG of 12 bits or without loss.
  [[nodiscard]] std::optional<FrameType> type() const;
  /// A pixel's width over its height.
  [[nodiscard]] Ratio aspect() const;
  /// Fills a host frame of that type, with grey where the file fails. Returns whether any of it could be read.
  [[nodiscard]] bool decode(const View& frame);
  /// The first thing that was wrong with the file, or an empty string.
  [[nodiscard]] std::string damage() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace framelane::io

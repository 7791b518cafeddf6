#pragma once

#include <memory>

#include "framelane/run.hpp"
#include "io/ffmpeg.hpp"
#include "io/orientation.hpp"
#include "io/pool.hpp"

struct SwsContext;

namespace framelane::io {

/// Turns decoded frames into upright ones in a format of ours. One that is both already is not copied.
class Importer {
 public:
  [[nodiscard]] Frame import(ffmpeg::Owned<AVFrame> decoded, Orientation orientation, FramePool& frames);

 private:
  /// Everything that a scaler is made for.
  struct Conversion {
    int from = AV_PIX_FMT_NONE;
    FrameType to;
    Colour colour;

    bool operator==(const Conversion&) const = default;
  };

  [[nodiscard]] Frame convert(const AVFrame& decoded, Format format);
  void make_scaler(const Conversion& conversion);

  Conversion conversion_;
  std::shared_ptr<SwsContext> scaler_;
  FramePool converted_;
};

/// A grey file can hold a mosaic, or fewer bits than its words. Any other description must agree with the file.
[[nodiscard]] Frame as_described(Frame frame, const Input& input, std::string_view name);

}  // namespace framelane::io

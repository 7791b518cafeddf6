#pragma once

#include <functional>
#include <memory>

#include "io/ffmpeg.hpp"

struct AVFilterContext;
struct AVFilterGraph;

namespace framelane::io {

/// Makes each interlaced host frame the whole picture at the time of its first field. Others pass as they are.
///
/// It draws on the frames before and after, so it reads one ahead from the first interlaced frame on.
class Deinterlacer {
 public:
  using Decoded = ffmpeg::Owned<AVFrame>;

  Deinterlacer(AVCodecID codec, int threads);

  /// `decode` gives the stream's next frame. Both give null at the end. Timestamps are not kept.
  [[nodiscard]] Decoded next(const std::function<Decoded()>& decode);

 private:
  struct Shape {
    int format = AV_PIX_FMT_NONE;
    Size size;

    bool operator==(const Shape&) const = default;
  };

  [[nodiscard]] static Shape shape_of(const AVFrame& frame) { return {frame.format, {frame.width, frame.height}}; }
  [[nodiscard]] bool has_fields(const AVFrame& frame) const;
  void start(const AVFrame& first);
  void push(Decoded frame);

  AVCodecID codec_;
  int threads_;
  std::shared_ptr<AVFilterGraph> graph_;
  AVFilterContext* entrance_ = nullptr;
  AVFilterContext* exit_ = nullptr;
  Shape shape_;
  /// A frame of another shape, which waits for the graph to empty.
  Decoded waiting_;
};

}  // namespace framelane::io

#include "io/sources/deinterlacer.hpp"

#include <fmt/format.h>

extern "C" {
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

namespace framelane::io {
namespace {

/// The filter reads four rows and three columns of each plane, and chroma may have a half or a quarter of them.
constexpr Size least_size{12, 16};

void check(int status) {
  if (status < 0) throw Error(fmt::format("cannot deinterlace: {}", ffmpeg::Log().cause(status)));
}

AVFilterContext* add_filter(AVFilterGraph& graph, const char* name, const std::string& options) {
  const AVFilter* filter = avfilter_get_by_name(name);
  if (filter == nullptr) throw Error(fmt::format("cannot deinterlace: this FFmpeg has no {} filter", name));
  AVFilterContext* added = nullptr;
  check(avfilter_graph_create_filter(&added, filter, name, options.c_str(), nullptr, &graph));
  return added;
}

}  // namespace

Deinterlacer::Deinterlacer(AVCodecID codec, int threads) : codec_(codec), threads_(threads) {}

Deinterlacer::Decoded Deinterlacer::next(const std::function<Decoded()>& decode) {
  while (true) {
    if (!graph_) {
      Decoded frame = waiting_ ? std::move(waiting_) : decode();
      if (!frame || !has_fields(*frame)) return frame;
      start(*frame);
      push(std::move(frame));
    }
    Decoded whole = ffmpeg::own(av_frame_alloc());
    const int status = av_buffersink_get_frame(exit_, whole.get());
    if (status == AVERROR(EAGAIN)) {
      push(decode());
    } else if (status == AVERROR_EOF) {
      graph_.reset();
    } else {
      check(status);
      return whole;
    }
  }
}

/// PNG's interlacing is only the order in which it stores pixels.
bool Deinterlacer::has_fields(const AVFrame& frame) const {
  return ffmpeg::is_interlaced(frame) && codec_ != AV_CODEC_ID_PNG && codec_ != AV_CODEC_ID_APNG &&
         frame.width >= least_size.width && frame.height >= least_size.height;
}

void Deinterlacer::start(const AVFrame& first) {
  graph_.reset(avfilter_graph_alloc(), [](AVFilterGraph* graph) { avfilter_graph_free(&graph); });
  if (!graph_) throw std::bad_alloc();
  graph_->nb_threads = threads_;
  shape_ = shape_of(first);
  entrance_ =
      add_filter(*graph_, "buffer",
                 fmt::format("video_size={}x{}:pix_fmt={}:time_base=1/1", first.width, first.height, first.format));
  AVFilterContext* filter = add_filter(*graph_, "bwdif", "mode=send_frame:parity=auto:deint=interlaced");
  exit_ = add_filter(*graph_, "buffersink", "");
  check(avfilter_link(entrance_, 0, filter, 0));
  check(avfilter_link(filter, 0, exit_, 0));
  check(avfilter_graph_config(graph_.get(), nullptr));
}

/// A null frame, or one of another shape, ends the graph's input.
void Deinterlacer::push(Decoded frame) {
  if (frame && shape_of(*frame) != shape_) std::swap(frame, waiting_);
  if (frame) frame->pts = AV_NOPTS_VALUE;
  check(av_buffersrc_add_frame(entrance_, frame.get()));
}

}  // namespace framelane::io

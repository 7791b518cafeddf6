#include <fmt/format.h>

#include "image/layout.hpp"
#include "io/sinks/sink.hpp"

namespace framelane::io {
namespace {

/// Frames back to back, written straight from their rows.
class RawSink final : public Sink {
 public:
  RawSink(OutputPath& path, Context& context) : path_(path), steady_(path.name(), context) {}

  void write(const Picture& picture) override {
    if (path_.numbered()) {
      path_.begin(picture.tags.index).write(picture.frame.view());
      path_.end();
      path_.commit();
      return;
    }
    if (file_ == nullptr) file_ = &path_.begin(picture.tags.index);
    file_->write(steady_(picture.frame).view());
  }

  void finish() override { path_.end(); }

 private:
  OutputPath& path_;
  SteadyType steady_;
  File* file_ = nullptr;
};

std::string y4m_colour_space(const FrameType& type) {
  const Layout& layout = layout_of(type.format);
  if (layout.model == Model::gray) return layout.bits == 8 ? "mono" : fmt::format("mono{}", layout.bits);
  const std::string_view sampling = layout.half_height ? "420" : layout.half_width ? "422" : "444";
  if (layout.bits > 8) return fmt::format("{}p{}", sampling, layout.bits);
  if (!layout.half_height) return std::string(sampling);
  const Siting siting = type.colour.siting;
  return siting == Siting::left ? "420mpeg2" : siting == Siting::centre ? "420jpeg" : "420paldv";
}

class Y4mSink final : public Sink {
 public:
  Y4mSink(OutputPath& path, Context& context) : path_(path), context_(context), steady_(path.name(), context) {}

  void write(const Picture& picture) override {
    if (file_ == nullptr) begin(picture.frame.type(), picture.tags);
    const Frame frame = steady_(picture.frame);
    file_->write("FRAME\n");
    file_->write(frame.view());
  }

  void finish() override { path_.end(); }

 private:
  void begin(const FrameType& type, const Tags& tags) {
    const bool is_yuv = layout_of(type.format).model == Model::yuv;
    if (is_yuv && type.colour.matrix != resolved({}, type.size).matrix) {
      context_.note(
          fmt::format("Y4M cannot record a colour matrix, and that of {} is not the usual one for its size; "
                      "the convert step's matrix= changes it",
                      path_.name()));
    }
    file_ = &path_.begin(tags.index);
    file_->write(fmt::format("YUV4MPEG2 W{} H{} F{}:{} Ip A{}:{} C{} XCOLORRANGE={}\n", type.size.width,
                             type.size.height, tags.rate.numerator, tags.rate.denominator, tags.aspect.numerator,
                             tags.aspect.denominator, y4m_colour_space(type),
                             is_yuv && type.colour.range != Range::full ? "LIMITED" : "FULL"));
  }

  OutputPath& path_;
  Context& context_;
  SteadyType steady_;
  File* file_ = nullptr;
};

}  // namespace

std::unique_ptr<Sink> make_raw_sink(OutputPath& path, Context& context) {
  return std::make_unique<RawSink>(path, context);
}

std::unique_ptr<Sink> make_y4m_sink(OutputPath& path, Context& context) {
  return std::make_unique<Y4mSink>(path, context);
}

}  // namespace framelane::io

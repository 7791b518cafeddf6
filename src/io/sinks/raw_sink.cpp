#include <fmt/format.h>

#include "image/layout.hpp"
#include "io/sinks/segments.hpp"
#include "io/sinks/sink.hpp"

namespace framelane::io {
namespace {

std::string y4m_colour_space(const FrameType& type) {
  const Layout& layout = layout_of(type.format);
  if (layout.model == Model::gray) return layout.bits == 8 ? "mono" : fmt::format("mono{}", layout.bits);
  const std::string_view sampling = layout.half_height ? "420" : layout.half_width ? "422" : "444";
  if (layout.bits > 8) return fmt::format("{}p{}", sampling, layout.bits);
  if (!layout.half_height) return std::string(sampling);
  const Siting siting = type.colour.siting;
  return siting == Siting::left ? "420mpeg2" : siting == Siting::centre ? "420jpeg" : "420paldv";
}

std::string y4m_header(const FrameType& type, const Tags& tags, std::string_view name, Context& context) {
  const bool is_yuv = layout_of(type.format).model == Model::yuv;
  if (is_yuv && type.colour.matrix != resolved({}, type.size).matrix) {
    context.note(
        fmt::format("Y4M cannot record a colour matrix, and that of {} is not the usual one for its size; "
                    "the convert step's matrix= changes it",
                    name));
  }
  return fmt::format("YUV4MPEG2 W{} H{} F{}:{} Ip A{}:{} C{} XCOLORRANGE={}\n", type.size.width, type.size.height,
                     tags.rate.numerator, tags.rate.denominator, tags.aspect.numerator, tags.aspect.denominator,
                     y4m_colour_space(type), is_yuv && type.colour.range != Range::full ? "LIMITED" : "FULL");
}

/// Frames back to back, written straight from their rows.
class RawSink final : public Sink {
 public:
  enum class Headers : std::uint8_t { none, y4m };

  RawSink(Outlet& outlet, Headers headers, Context& context)
      : outlet_(outlet),
        is_y4m_(headers == Headers::y4m),
        holds_one_(outlet.path->numbered() && !context.segment()),
        context_(context),
        segments_(outlet.segment(context)),
        steady_(outlet.name, context) {}

  void write(const Picture& picture) override {
    const Turn turn(outlet_.writing, picture.tags);
    const Frame frame = holds_one_ ? picture.frame : steady_(picture.frame);
    if (holds_one_ || segments_.begins_file(picture.tags)) {
      outlet_.path->end();
      file_ = &outlet_.path->begin(picture.tags);
      if (is_y4m_) file_->write(y4m_header(frame.type(), picture.tags, outlet_.name, context_));
    }
    if (is_y4m_) file_->write("FRAME\n");
    file_->write(frame.view());
    if (holds_one_) outlet_.path->end();
    outlet_.tally.pass(picture.tags);
  }

  void finish(const Sound*) override { outlet_.path->end(); }

 private:
  Outlet& outlet_;
  bool is_y4m_;
  bool holds_one_;
  Context& context_;
  Segments segments_;
  SteadyType steady_;
  File* file_ = nullptr;
};

}  // namespace

std::unique_ptr<Sink> make_raw_sink(Outlet& outlet, Context& context) {
  return std::make_unique<RawSink>(outlet, RawSink::Headers::none, context);
}

std::unique_ptr<Sink> make_y4m_sink(Outlet& outlet, Context& context) {
  return std::make_unique<RawSink>(outlet, RawSink::Headers::y4m, context);
}

}  // namespace framelane::io

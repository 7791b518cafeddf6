#include <fmt/compile.h>
#include <fmt/format.h>

#include "io/sinks/segments.hpp"
#include "io/sinks/sink.hpp"

namespace framelane::io {
namespace {

/// Calls `field(name, value)` for each, in order.
template <class Field>
void each_field(const Blob& blob, Field field) {
  field("x", blob.x), field("y", blob.y), field("width", blob.width), field("height", blob.height);
  field("area", blob.area), field("cx", blob.cx), field("cy", blob.cy);
}

template <class Field>
void each_field(const Corner& corner, Field field) {
  field("x", corner.x), field("y", corner.y), field("score", corner.score);
}

template <class Field>
void each_field(const Track& track, Field field) {
  field("id", track.id), field("x", track.x), field("y", track.y), field("age", track.age);
}

template <class Field>
void each_field(const Motion& motion, Field field) {
  field("dx", motion.dx), field("dy", motion.dy), field("angle", motion.angle), field("scale", motion.scale);
  field("inliers", motion.inliers);
}

struct Moment {
  const Tags& tags;
  bool is_live;
};

template <class Field>
void each_field(const Moment& moment, Field field) {
  const Tags& tags = moment.tags;
  field("frame", tags.index);
  field("time", static_cast<double>(tags.time) * tags.tick.numerator / tags.tick.denominator);
  if (moment.is_live) field("captured", Seconds(tags.captured.value_or(tags.arrival).time_since_epoch()).count());
}

/// Each frame is one write, so a reader at the other end of a pipe has it at once.
class MeasurementSink final : public Sink {
 public:
  MeasurementSink(Outlet& outlet, bool is_csv, const Context& context)
      : outlet_(outlet), is_csv_(is_csv), is_live_(context.is_live()), segments_(outlet.segment(context)) {}

  void write(const Picture& picture) override {
    const Turn turn(outlet_.writing, picture.tags);
    Measurements& found = *picture.measurements;
    const bool is_first = segments_.begins_file(picture.tags);
    if (is_first) {
      outlet_.path->end();
      file_ = &outlet_.path->begin(picture.tags);
    }
    const Moment moment{picture.tags, is_live_};
    const auto add = [&](std::string_view name, auto items, auto... motion) {
      is_csv_ ? add_rows(moment, is_first, items, motion...) : add_line(moment, name, items, motion...);
    };
    text_.clear();
    if (found.kind() == ValueKind::blobs) add("blobs", found.blobs());
    if (found.kind() == ValueKind::corners) add("corners", found.corners());
    if (found.kind() == ValueKind::tracks) add("tracks", found.tracks(), found.motion());
    file_->write(std::string_view(text_.data(), text_.size()));
    outlet_.tally.pass(picture.tags);
  }

  void finish(const Sound*) override { outlet_.path->end(); }

 private:
  void put(std::string_view text) { text_.append(text); }
  /// In place of the comma that follows everything.
  void close_with(std::string_view text) {
    if (text_[text_.size() - 1] == ',') text_.resize(text_.size() - 1);
    put(text);
  }

  void put_members(const auto& thing) {
    each_field(thing, [&](std::string_view name, auto value) {
      fmt::format_to(fmt::appender(text_), FMT_COMPILE("\"{}\":{},"), name, value);
    });
  }

  void put_object(const auto& thing) {
    put("{");
    put_members(thing);
    close_with("},");
  }

  void add_line(const Moment& moment, std::string_view name, auto items, const auto&... motion) {
    put("{");
    put_members(moment);
    fmt::format_to(fmt::appender(text_), "\"{}\":[", name);
    for (const auto& item : items) put_object(item);
    close_with("],");
    ((put("\"motion\":"), motion ? put_object(*motion) : put("null")), ...);
    close_with("}\n");
  }

  template <class Item>
  void add_rows(const Moment& moment, bool with_header, std::span<const Item> items, const auto&... motion) {
    const auto cell = [&](auto value) { fmt::format_to(fmt::appender(text_), FMT_COMPILE("{},"), value); };
    const auto add_row = [&](const Item& item, auto put_cell, [[maybe_unused]] auto put_missing) {
      each_field(moment, put_cell);
      each_field(item, put_cell);
      ((motion ? each_field(*motion, put_cell) : each_field(Motion{}, put_missing)), ...);
      close_with("\n");
    };
    const auto heading = [&](std::string_view name, auto) { cell(name); };
    if (with_header) add_row({}, heading, heading);
    for (const Item& item : items)
      add_row(
          item, [&](std::string_view, auto value) { cell(value); }, [&](std::string_view, auto) { put(","); });
  }

  Outlet& outlet_;
  bool is_csv_;
  bool is_live_;
  Segments segments_;
  File* file_ = nullptr;
  fmt::memory_buffer text_;
};

}  // namespace

std::unique_ptr<Sink> make_json_lines_sink(Outlet& outlet, Context& context) {
  return std::make_unique<MeasurementSink>(outlet, false, context);
}

std::unique_ptr<Sink> make_csv_sink(Outlet& outlet, Context& context) {
  return std::make_unique<MeasurementSink>(outlet, true, context);
}

}  // namespace framelane::io

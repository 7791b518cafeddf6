#include "io/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "io/json.hpp"

namespace framelane::io {
namespace {

constexpr std::chrono::milliseconds between_writes{100};
constexpr std::size_t most_unwritten_bytes = std::size_t{32} << 20;

}  // namespace

Trace::Trace(File& file, Clock::time_point origin, Context& context)
    : origin_(origin),
      context_(context),
      unwritten_(R"([{"ph":"M","name":"process_name","pid":1,"args":{"name":"framelane"}})"),
      writer_(std::async(std::launch::async, [this, &file] { write_all(file); })) {}

Trace::~Trace() { close(); }

Trace::Place Trace::add(const std::string& name, const Row& row, Span span, const Tags* frame) {
  const std::scoped_lock lock(mutex_);
  if (unwritten_.size() > most_unwritten_bytes) {
    context_.note("the trace could not be written fast enough, so it has gaps");
    return {};
  }
  RowState& state = state_of(row);
  // A GPU's times are known only to some microseconds, and the slices of a row must not overlap.
  span.began = std::max(span.began, state.free_from);
  span.ended = state.free_from = std::max(span.ended, span.began);
  const Place place{state.id, span.began + (span.ended - span.began) / 2};

  const auto out = std::back_inserter(unwritten_);
  fmt::format_to(out,
                 ",\n"
                 R"({{"ph":"X","name":{},"pid":1,"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{{}}}}})",
                 json_text(Json(name)), place.row, microseconds(span.began), span.length().count() * 1e6,
                 frame != nullptr ? fmt::format(R"("frame":{})", frame->index) : "");
  if (frame == nullptr || frame->trail.place.row == 0) return place;
  ++arrows_;
  for (const auto& [phase, end] : {std::pair{'s', frame->trail.place}, {'f', place}}) {
    fmt::format_to(out,
                   ",\n"
                   R"({{"ph":"{}","name":"frame","cat":"frame","id":{},"bp":"e","pid":1,"tid":{},"ts":{:.3f}}})",
                   phase, arrows_, end.row, microseconds(end.time));
  }
  return place;
}

Trace::RowState& Trace::state_of(const Row& row) {
  RowState& state = rows_[row];
  if (state.id != 0) return state;
  state.id = static_cast<int>(rows_.size());
  const Json name = row.second == 0 ? row.first : fmt::format("{} ({})", row.first, row.second + 1);
  unwritten_ +=
      ",\n" +
      json_text({{"ph", "M"}, {"name", "thread_name"}, {"pid", 1}, {"tid", state.id}, {"args", {{"name", name}}}});
  return state;
}

double Trace::microseconds(Clock::time_point time) const { return Seconds(time - origin_).count() * 1e6; }

void Trace::write_all(File& file) {
  fail_writes_without_signals();
  std::string text;
  for (bool is_last = false; !is_last; text.clear()) {
    std::unique_lock lock(mutex_);
    is_last = closing_.wait_for(lock, between_writes, [&] { return is_closed_; });
    text.swap(unwritten_);
    lock.unlock();
    file.write(is_last ? text + "]\n" : text);
  }
}

void Trace::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  closing_.notify_one();
}

void Trace::finish() {
  close();
  writer_.get();
}

}  // namespace framelane::io

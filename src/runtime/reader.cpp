#include "runtime/reader.hpp"

#include <fmt/format.h>

namespace framelane::runtime {
namespace {

constexpr std::int64_t max_every = 1'000'000;

const Selection& checked(const Selection& selection) {
  if (selection.frames && *selection.frames < 1) throw UsageError("--frames must be at least 1");
  if (selection.every < 1 || selection.every > max_every) {
    throw UsageError(fmt::format("--every must be from 1 to {}", max_every));
  }
  if (!std::visit([](auto start) { return start >= decltype(start){}; }, selection.start)) {
    throw UsageError("--start cannot be negative");
  }
  return selection;
}

}  // namespace

Reader::Reader(const Input& input, const Selection& selection, io::Context& context)
    : input_(input),
      selection_(checked(selection)),
      context_(context),
      source_(io::open_source(input, selection.frames || selection.loop, context)),
      info_(source_->info()) {
  if (selection.loop && (info_.is_stream || input.path == "-")) {
    throw UsageError(fmt::format("--loop needs a file, and {} can be read only once", info_.name));
  }
  if (!read_ahead()) {
    check_damage();
    if (read_ == 0) throw Error(fmt::format("{} has no frames", info_.name));
    throw Error(fmt::format("--start is past the end of {}, whose last frame is number {}", info_.name, read_ - 1));
  }
  first_type_ = ahead_.front().frame.type();
  first_tags_ = ahead_.front().tags;
}

bool Reader::has_several_frames() { return ahead_.size() > 1 || read_ahead(); }

void Reader::pin_frames(int gpu) {
  frames_ = io::FramePool(Memory::pinned, gpu);
  pinned_.emplace(Memory::pinned, gpu);
}

std::optional<io::Picture> Reader::next() {
  if (ahead_.empty() && !read_ahead()) {
    check_damage();
    return std::nullopt;
  }
  io::Picture picture = std::move(ahead_.front());
  ahead_.pop_front();
  if (pinned_ && picture.frame.view().memory != Memory::pinned) {  // A decoder's own buffer, or one read ahead.
    Frame pinned = pinned_->take(picture.frame.type());
    copy(picture.frame, pinned);
    picture.frame = std::move(pinned);
  }
  return picture;
}

bool Reader::read_ahead() {
  while (!ended_ && selected_ != selection_.frames) {
    std::optional<io::Picture> picture = next_of_any();
    ended_ = !picture;
    if (!picture || !(next_index_ ? picture->tags.index == next_index_ : has_started(picture->tags))) continue;
    next_index_ = picture->tags.index + selection_.every;
    ++selected_;
    if (selection_.every > 1) {
      picture->tags.rate = io::to_ratio(picture->tags.rate.value() / static_cast<double>(selection_.every));
    }
    ahead_.push_back(std::move(*picture));
    return true;
  }
  return false;
}

std::optional<io::Picture> Reader::next_of_any() {
  if (context_.stopped()) throw io::Stopped();
  std::optional<io::Picture> picture = source_->next(frames_);
  if (!picture && selection_.loop && read_ > 0 && source_->damage().empty()) {
    source_ = io::open_source(input_, true, context_);
    lap_time_ = end_time_ - first_time_;
    picture = source_->next(frames_);
  }
  if (!picture) return std::nullopt;
  io::Tags& tags = picture->tags;
  if (read_ == 0) first_time_ = tags.time;
  tags.index = read_++;
  tags.time += lap_time_;
  end_time_ = tags.time + tags.duration();
  return picture;
}

bool Reader::has_started(const io::Tags& tags) const {
  if (const auto* index = std::get_if<std::int64_t>(&selection_.start)) return tags.index >= *index;
  constexpr Seconds rounding{1e-7};
  return Seconds(static_cast<double>(tags.time - first_time_) * tags.tick.value()) + rounding >=
         std::get<Seconds>(selection_.start);
}

std::optional<std::int64_t> Reader::expected_frames() const {
  if (!info_.frames || selection_.loop) return selection_.frames;
  const std::int64_t left = 1 + std::max<std::int64_t>(0, *info_.frames - first_tags_.index - 1) / selection_.every;
  return std::min(left, selection_.frames.value_or(left));
}

void Reader::check_damage() const {
  if (const std::string damage = source_->damage(); !damage.empty()) throw Error(damage);
}

}  // namespace framelane::runtime

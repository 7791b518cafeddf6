#include "runtime/reader.hpp"

#include <fmt/format.h>
#include <malloc.h>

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

Reader::Reader(const Input& input, const Selection& selection, io::Soundtrack& soundtrack, io::Context& context)
    : input_(input),
      selection_(checked(selection)),
      soundtrack_(soundtrack),
      context_(context),
      source_(io::open_source(input, selection, context)),
      info_(source_->info()) {
  if (selection.loop && (info_.is_stream || input.path == "-")) {
    throw UsageError(fmt::format("--loop needs a file, and {} can be read only once", info_.name));
  }
}

void Reader::decode_on(int gpu) {
  if (source_->decode_on(gpu)) gpu_ = gpu;
}

void Reader::start() {
  if (!read_ahead()) {
    check_damage();
    if (read_ == 0) throw Error(fmt::format("{} has no frames", info_.name));
    throw Error(fmt::format("--start is past the end of {}, whose last frame is number {}", info_.name, read_ - 1));
  }
  first_type_ = ahead_.front().frame.type();
  first_type_.format = io::format_on_host(ahead_.front().frame);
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
  if (pinned_ && picture.frame.view().memory == Memory::host) {  // A decoder's own buffer, or one read ahead.
    Frame pinned = pinned_->take(picture.frame.type());
    copy(picture.frame, pinned);
    picture.frame = std::move(pinned);
  }
  return picture;
}

std::shared_ptr<const io::Sound> Reader::last_sound() {
  const bool whole = ended_;
  try {
    while (!ended_ && soundtrack_.lags()) ended_ = !next_of_any();
  } catch (const Error&) {  // Every selected picture has been read, so being stopped here only ends the sound early.
  }
  return soundtrack_.take_rest(whole);
}

bool Reader::read_ahead() {
  while (!ended_ && selected_ != selection_.frames) {
    std::optional<io::Picture> picture = next_of_any();
    ended_ = !picture;
    if (!picture || picture->tags.index < wanted_index_ || picture->tags.time < wanted_time_) continue;
    wanted_index_ = picture->tags.index + selection_.every;
    ++selected_;
    if (selection_.every > 1) {
      picture->tags.rate = io::to_ratio(picture->tags.rate.value() / static_cast<double>(selection_.every));
    }
    picture->tags.sound = soundtrack_.take(picture->tags);
    ahead_.push_back(std::move(*picture));
    return true;
  }
  return false;
}

std::optional<io::Picture> Reader::next_of_any() {
  if (context_.stopped()) throw io::Stopped();
  if (read_ > 0) source_->skip_to(wanted_index_ - lap_index_, wanted_time_ - lap_time_);
  std::optional<io::Picture> picture = source_->next(frames_);
  if (!picture && selection_.loop && read_ > 0 && source_->damage().empty()) {
    start_lap();
    picture = source_->next(frames_);
  }
  if (!picture) return std::nullopt;
  io::Tags& tags = picture->tags;
  soundtrack_.follow(tags);
  if (read_ == 0 && !info_.is_selected) find_start(tags);
  tags.index = std::max(read_, lap_index_ + tags.index);
  read_ = tags.index + 1;
  tags.time += lap_time_;
  end_time_ = tags.time + tags.duration();
  return picture;
}

void Reader::start_lap() {
  source_.reset();  // Two decoders at once would raise the peak of memory.
  malloc_trim(0);   // So would its frames, which the C library keeps for threads that have ended.
  source_ = io::open_source(input_, selection_, context_);
  if (gpu_) source_->decode_on(*gpu_);
  lap_index_ = read_;
  lap_time_ = end_time_ - first_time_;
  soundtrack_.start_lap(lap_time_);
}

void Reader::find_start(const io::Tags& first) {
  wanted_time_ = first_time_ = first.time;
  if (const auto* index = std::get_if<std::int64_t>(&selection_.start)) {
    wanted_index_ = *index;
    return;
  }
  wanted_time_ += io::ticks_until(std::get<Seconds>(selection_.start).count(), first.tick);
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

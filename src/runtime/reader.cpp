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

Reader::Reader(const Input& input, const Selection& selection, io::Soundtrack& soundtrack, io::Context& context)
    : selection_(checked(selection)),
      soundtrack_(soundtrack),
      context_(context),
      is_camera_(io::is_camera(input)),
      laps_(input, selection, soundtrack, context),
      pace_(context) {}

void Reader::look() {
  if (!info().announced) laps_.start();
  if (is_camera_) {
    sample_ = info().announced ? *info().announced : laps_.next(frames_).value();
    sample_.tags.rate = io::to_ratio(sample_.tags.rate.value() / static_cast<double>(selection_.every));
  } else if (read_ahead()) {
    sample_ = ahead_.front();
  } else {
    check_damage();
    const std::int64_t read = laps_.frames_read();
    if (read == 0) throw Error(fmt::format("{} has no frames", info().name));
    throw Error(fmt::format("--start is past the end of {}, whose last frame is number {}", info().name, read - 1));
  }
  first_type_ = sample_.frame.type();
  first_type_.format = io::format_on_host(sample_.frame);
}

bool Reader::has_several_frames() { return is_camera_ ? selection_.frames != 1 : ahead_.size() > 1 || read_ahead(); }

void Reader::pin_frames(int gpu) {
  frames_ = io::FramePool(Memory::pinned, gpu);
  pinned_.emplace(Memory::pinned, gpu);
  if (!context_.is_live() || sample_.frame.view().memory == Memory::device) return;
  // Pinning holds up every CUDA call for a millisecond or so.
  std::array<Frame, 4> stock;
  for (Frame& frame : stock) frame = frames_.take(first_type_);
}

void Reader::begin(bool keeps_backlog) {
  const io::Picture sample = std::exchange(sample_, {Frame(), sample_.tags});
  began_ = std::chrono::system_clock::now();
  for (io::Picture& early : ahead_) early.tags.trail.ready = io::Clock::now();  // Start-up is no stage's waiting.
  if (info().announced) return laps_.start();
  if (!is_camera_) return;
  if (keeps_backlog) {
    std::ignore = select(sample);
    return;
  }
  fresh_time_ =
      sample.tags.time + io::ticks_until(Seconds(io::Clock::now() - sample.tags.arrival).count(), sample.tags.tick);
}

std::optional<io::Picture> Reader::next() {
  if (ahead_.empty() && !read_ahead()) {
    check_damage();
    return std::nullopt;
  }
  io::Picture picture = std::move(ahead_.front());
  ahead_.pop_front();
  picture.tags.trail.ready = std::max(picture.tags.trail.ready, picture.tags.arrival);
  if (pinned_ && picture.frame.view().memory == Memory::host) {  // A decoder's own buffer, or one read ahead.
    io::Turn turn(meters_.pin, picture.tags);
    Frame pinned = pinned_->take(picture.frame.type());
    copy(picture.frame, pinned);
    picture.frame = std::move(pinned);
    picture.tags.trail = turn.end();
  }
  stamp(picture.tags);
  ++given_;
  return picture;
}

void Reader::stamp(io::Tags& tags) {
  using std::chrono::duration_cast, std::chrono::milliseconds, std::chrono::system_clock;
  if (context_.is_live() && !info().is_stream) pace_.wait_for(tags);
  if (!is_camera_) tags.arrive();
  const auto in_file = [&] {
    return began_ + duration_cast<milliseconds>(tags.seconds(tags.time - sample_.tags.time));
  };
  tags.date = last_date_ = std::max(context_.is_live() ? system_clock::now() : in_file(), last_date_ + milliseconds(1));
}

std::shared_ptr<const io::Sound> Reader::last_sound() {
  const bool whole = ended_;
  try {
    while (!ended_ && !is_camera_ && soundtrack_.lags()) ended_ = !laps_.next(frames_);
  } catch (const Error&) {  // Every selected picture has been read, so being stopped here only ends the sound early.
  }
  return soundtrack_.take_rest(whole);
}

bool Reader::read_ahead() {
  const io::NvtxRange range("read and decode");
  const io::Clock::time_point began = io::Clock::now();
  const Seconds read_before = context_.reading_time();
  const int reconnections = laps_.reconnections();
  while (!ended_ && selected_ != selection_.frames) {
    if (has_start_) laps_.skip_to(wanted_index_, wanted_time_);
    std::optional<io::Picture> picture = laps_.next(frames_);
    ended_ = !picture;
    if (!picture || !select(*std::move(picture))) continue;
    if (laps_.reconnections() == reconnections) {
      count(ahead_.back().tags, io::Span::since(began), context_.reading_time() - read_before);
    }
    return true;
  }
  return false;
}

/// The wait for a live input's next frame is no work.
void Reader::count(io::Tags& tags, io::Span span, Seconds reading) {
  const bool has_driver = info().announced.has_value();
  tags.trail.ready = has_driver ? tags.arrival : span.began;
  span.began = std::max(span.began, tags.trail.ready);
  const io::Clock::time_point read =
      info().decodes ? std::min(span.began + std::chrono::duration_cast<io::Clock::duration>(reading), span.ended)
                     : span.ended;
  const bool has_waited = context_.is_live() && info().is_stream && !has_driver;
  tags.trail = has_waited ? io::Trail{read} : meters_.read.add(tags, {span.began, read});
  if (info().decodes) tags.trail = meters_.decode.add(tags, {read, span.ended});
}

bool Reader::select(io::Picture picture) {
  io::Tags& tags = picture.tags;
  if (tags.time < fresh_time_) return false;
  if (!std::exchange(has_start_, true) && !info().is_selected) find_start(tags);
  if (tags.index < wanted_index_ || tags.time < wanted_time_) return false;
  wanted_index_ = tags.index + selection_.every;
  ++selected_;
  if (selection_.every > 1) tags.rate = io::to_ratio(tags.rate.value() / static_cast<double>(selection_.every));
  tags.sound = soundtrack_.take(tags);
  tags.index -= first_index_;
  ahead_.push_back(std::move(picture));
  return true;
}

void Reader::find_start(const io::Tags& first) {
  if (fresh_time_) {
    first_index_ = first.index;
    laps_.forget_drops();
  }
  wanted_time_ = first.time;
  if (const auto* index = std::get_if<std::int64_t>(&selection_.start)) {
    wanted_index_ = first_index_ + std::min(*index, INT64_MAX - first_index_);
    return;
  }
  wanted_time_ += io::ticks_until(std::get<Seconds>(selection_.start).count(), first.tick);
}

std::optional<std::int64_t> Reader::expected_frames() const {
  const std::optional<std::int64_t> frames = info().frames;
  if (!frames || selection_.loop) return selection_.frames;
  const std::int64_t left = 1 + std::max<std::int64_t>(0, *frames - sample_.tags.index - 1) / selection_.every;
  return std::min(left, selection_.frames.value_or(left));
}

void Reader::check_damage() const {
  if (const std::string damage = laps_.damage(); !damage.empty()) throw Error(damage);
}

}  // namespace framelane::runtime

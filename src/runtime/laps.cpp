#include "runtime/laps.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <utility>

namespace framelane::runtime {
namespace {

constexpr Seconds between_attempts{0.25};

}  // namespace

Laps::Laps(Input input, const Selection& selection, io::Soundtrack& soundtrack, io::Context& context)
    : input_(std::move(input)),
      selection_(selection),
      soundtrack_(soundtrack),
      context_(context),
      is_camera_(io::is_camera(input_)),
      source_(io::open_source(input_, selection, context)),
      info_(source_->info()) {
  if (selection.loop && (info_.is_stream || input_.path == "-")) {
    throw UsageError(fmt::format("--loop needs a file, and {} can be read only once", info_.name));
  }
  if (!info_.own_path.empty()) input_.path = info_.own_path;
}

void Laps::decode_on(int gpu) {
  if (source_->decode_on(gpu)) gpu_ = gpu;
}

void Laps::start() { source_->start(); }

void Laps::skip_to(std::int64_t index, std::int64_t time) {
  if (source_) source_->skip_to(index - lap_index_, time - lap_time_);
}

std::string Laps::damage() const { return is_camera_ ? "" : source_->damage(); }

std::optional<io::Picture> Laps::next(io::FramePool& frames) {
  if (context_.stopped()) throw io::Stopped();
  std::optional<io::Picture> picture = is_camera_ ? next_of_camera(frames) : next_of_file(frames);
  if (!picture) return std::nullopt;
  io::Tags& tags = picture->tags;
  soundtrack_.follow(tags);
  if (read_ == 0) first_time_ = tags.time;
  tags.index = std::max(read_, lap_index_ + tags.index);
  if (is_camera_) missed_ += std::max<std::int64_t>(0, tags.index - read_ - count_incomplete());
  read_ = tags.index + 1;
  tags.time += lap_time_;
  tags.reconnections = reconnections_;
  end_time_ = tags.time + tags.duration();
  return picture;
}

std::optional<io::Picture> Laps::next_of_file(io::FramePool& frames) {
  std::optional<io::Picture> picture = source_->next(frames);
  if (picture || !selection_.loop || read_ == 0 || !source_->damage().empty()) return picture;
  reopen();
  lap_index_ = read_;
  lap_time_ = end_time_ - first_time_;
  soundtrack_.start_lap(lap_time_);
  return source_->next(frames);
}

io::Picture Laps::next_of_camera(io::FramePool& frames) {
  while (true) {
    try {
      if (!source_) reopen();
      std::optional<io::Picture> picture = source_->next(frames);
      if (!picture) throw Error(fmt::format("{} ended its stream", info_.name));
      if (picture->tags.arrival == io::Clock::time_point{}) picture->tags.arrival = io::Clock::now();
      if (std::exchange(is_lost_, false)) resume_at(picture->tags);
      last_arrival_ = picture->tags.arrival;
      return *std::move(picture);
    } catch (const Error& error) {
      count_incomplete();
      if (context_.stopped()) throw io::Stopped();
      if (read_ == 0 && !info_.announced) throw;
      context_.note(fmt::format("{} was lost, and is being reopened: {}{}", info_.name, error.what(),
                                io::which_time(reconnections_ + 1)));
    }
    is_lost_ = true;
    if (source_) decoder_ = source_->decoder();
    source_.reset();
    context_.sleep(between_attempts);
  }
}

void Laps::reopen() {
  source_.reset();  // Two decoders at once would raise the peak of memory.
  malloc_trim(0);   // So would its frames, which the C library keeps for threads that have ended.
  source_ = io::open_source(input_, selection_, context_);
  incomplete_in_lap_ = 0;
  if (gpu_) source_->decode_on(*gpu_);
  source_->start();
}

/// The camera's clock may have started afresh, so this machine's says how long it was away.
void Laps::resume_at(const io::Tags& first) {
  context_.note(fmt::format("{} is back{}", info_.name, io::which_time(++reconnections_)));
  if (read_ == 0) return;
  const std::int64_t away = io::ticks_until(Seconds(first.arrival - last_arrival_).count(), first.tick);
  lap_index_ = read_;
  lap_time_ = end_time_ + std::max<std::int64_t>(0, away - first.duration()) - first.time;
  soundtrack_.start_lap(lap_time_);
}

/// Returns how many are new.
std::int64_t Laps::count_incomplete() {
  if (!source_) return 0;
  const std::int64_t more = source_->incomplete() - incomplete_in_lap_;
  incomplete_in_lap_ += more;
  incomplete_ += more;
  return more;
}

}  // namespace framelane::runtime

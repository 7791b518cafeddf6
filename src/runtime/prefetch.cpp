#include "runtime/prefetch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/reader.hpp"

namespace framelane::runtime {
namespace {

/// Building an NVDEC decoder takes about a tenth of a second, in which a core decodes about this many pixels.
constexpr double short_clip_pixels_per_core = 10e6;

void check_indices(const std::vector<std::int64_t>& indices, const Input& input, const Selection& selection) {
  const bool starts_late = std::visit([](auto start) { return start != decltype(start){}; }, selection.start);
  if (starts_late || selection.frames || selection.every != 1 || selection.loop) {
    throw UsageError("indices cannot be combined with start, frames, every or loop");
  }
  if (io::is_live(input)) throw UsageError("indices need a file, since a live input does not wait");
  if (indices.empty()) throw UsageError("the list of indices is empty");
  if (const auto back = std::ranges::is_sorted_until(indices); back != indices.end()) {
    throw UsageError(fmt::format("indices may not go back, and {} comes after {}", *back, *std::prev(back)));
  }
  if (indices.front() < 0) throw UsageError(fmt::format("indices count from 0, so {} is none", indices.front()));
}

}  // namespace

Prefetch::Prefetch(Input input, const ReaderOptions& options)
    : input_(std::move(input)),
      selection_(options.selection),
      indices_(options.indices),
      device_(options.pipeline.device),
      context_(options.pipeline.threads, io::is_live(input_)),
      pictures_(context_.is_live() ? io::QueueLimits{io::WhenFull::drops_oldest, 1} : io::QueueLimits{}) {
  if (indices_) check_indices(*indices_, input_, selection_);
  std::promise<InputInfo> opened;
  info_ = opened.get_future();
  thread_ = std::jthread([this](std::promise<InputInfo> promise) { work(std::move(promise)); }, std::move(opened));
}

Prefetch::~Prefetch() {
  context_.stop();
  pictures_.close();
}

bool Prefetch::wait_for(Seconds most) {
  constexpr Seconds for_ever{1e9};  // Much more would overflow the clock.
  return pictures_.wait_until(io::Clock::now() + duration_cast<io::Clock::duration>(std::min(most, for_ever)));
}

std::optional<io::Picture> Prefetch::next() {
  std::optional<io::Picture> picture = pictures_.pop();
  if (!picture && failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return picture;
}

void Prefetch::work(std::promise<InputInfo> opened) {
  io::Soundtrack no_sound;
  std::optional<Reader> source;
  bool is_open = false;
  try {
    opened.set_value(open(source.emplace(input_, selection_, no_sound, context_)));
    is_open = true;
    source->begin(false);
    indices_ ? read_indices(*source, *indices_) : read_selection(*source);
  } catch (...) {
    failure_ = std::current_exception();
    if (!is_open) opened.set_exception(failure_);
  }
  source.reset();  // Whoever sees the end finds the file closed and its decoder free.
  pictures_.close();
}

InputInfo Prefetch::open(Reader& source) {
  const auto selected = [&] { return indices_ ? std::ssize(*indices_) : source.expected_frames(); };
  if (device_.kind == Device::Kind::cuda) {
    const std::optional<std::int64_t> last = indices_ ? indices_->back() : source.expected_frames();
    const double pixels = static_cast<double>(source.info().size.width) * source.info().size.height;
    const bool is_short = last && !context_.is_live() &&
                          static_cast<double>(*last) * static_cast<double>(selection_.every) * pixels <
                              context_.cores() * short_clip_pixels_per_core;
    if (!is_short) source.decode_on(device_.index);
  }
  source.look();
  const io::Tags& first = source.sample().tags;
  return {.name = source.info().name,
          .kind = source.info().kind,
          .type = source.first_type(),
          .frames = selected(),
          .fps = first.rate.value(),
          .aspect = first.aspect.value(),
          .has_audio = first.has_audio,
          .is_live = context_.is_live()};
}

void Prefetch::read_selection(Reader& source) {
  while (const std::optional<io::Picture> picture = source.next()) {
    if (!offer(*picture)) return;
  }
}

void Prefetch::read_indices(Reader& source, const std::vector<std::int64_t>& indices) {
  std::optional<io::Picture> picture;
  for (const std::int64_t index : indices) {
    while (!picture || picture->tags.index < index) {
      source.skip_to(index);
      picture = source.next();
      if (picture) continue;
      throw Error(fmt::format("frame {} is past the end of {}", index, source.info().name));
    }
    // Only a damaged picture in a folder leaves a gap.
    if (picture->tags.index > index) break;
    if (!offer(*picture)) return;
  }
  source.check_damage();
}

/// False if nobody wants any more.
bool Prefetch::offer(const io::Picture& picture) {
  return pictures_.push(picture, packed_bytes(picture.frame.type())) != io::Queue<io::Picture>::Outcome::closed;
}

}  // namespace framelane::runtime

#include <fmt/format.h>

#include <deque>
#include <future>
#include <thread>

#include "io/source.hpp"

namespace framelane::io {
namespace {

/// What the pictures that are being decoded may take, going by the largest so far.
constexpr std::size_t bytes_ahead = std::size_t{512} << 20;
constexpr std::size_t most_named = 20;

struct Still {
  std::optional<Picture> picture{};
  std::string damage{};
};

Still read_still(const Input& input, FramePool& frames, Context& run) {
  try {
    Context context(1);  // The run's own would have each file announce its sound.
    const std::unique_ptr<Source> source = open_file(input, context);
    Still still{source->next(frames)};
    // Reading to the end brings out all that is wrong.
    if (still.picture && source->next(frames))
      run.note("some of the files hold several frames, and only the first of each is read");
    still.damage = source->damage();
    if (!still.picture && still.damage.empty()) still.damage = fmt::format("{} holds no picture", input.path);
    return still;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    return {.damage = error.what()};
  }
}

/// The selected pictures of a listing, decoded side by side. Each one's index is its place in the listing.
class ListingSource final : public Source {
 public:
  ListingSource(const Input& input, const Listing& listing, const Selection& selection, Context& context)
      : input_(input),
        files_(listing.pictures),
        selection_(selection),
        context_(context),
        next_index_(first_index()),
        pools_(context.threads() > 0 ? context.threads() : std::max(1U, std::thread::hardware_concurrency())) {
    if (next_index_ >= std::ssize(files_) && !selection.loop) {
      throw Error(
          fmt::format("--start is past the end of {}, whose last frame is number {}", input.path, files_.size() - 1));
    }
  }

  [[nodiscard]] SourceInfo info() const override {
    return {
        .name = input_.path, .kind = "pictures", .frames = std::ssize(files_), .decodes = true, .is_selected = true};
  }

  std::optional<Picture> next(FramePool& /*frames*/) override {
    for (start_reading(); !reading_.empty(); start_reading()) {
      if (context_.stopped()) throw Stopped();
      const std::int64_t index = reading_.front().index;
      Still still = reading_.front().still.get();
      reading_.pop_front();
      if (!still.damage.empty() && damaged_++ < most_named) causes_.push_back(std::move(still.damage));
      if (!still.picture) continue;

      ++given_;
      largest_bytes_ = std::max(largest_bytes_, packed_bytes(still.picture->frame.type()));
      Tags tags = even_tags(index, input_.fps);
      tags.aspect = still.picture->tags.aspect;
      return Picture{std::move(still.picture->frame), tags};
    }
    return std::nullopt;
  }

  void skip_to(std::int64_t index, std::int64_t /*time*/) override {
    if (selection_.every == 1 && !selection_.loop) next_index_ = std::max(next_index_, index);
  }

  [[nodiscard]] std::string damage() const override {
    const std::string rest =
        damaged_ > most_named ? fmt::format("\nand {} more are damaged", damaged_ - most_named) : "";
    return fmt::format("{}{}", fmt::join(causes_, "\n"), rest);
  }

 private:
  struct Reading {
    std::int64_t index = 0;
    std::future<Still> still;
  };

  [[nodiscard]] std::int64_t first_index() const {
    constexpr std::int64_t never = std::int64_t{1} << 61;
    if (const auto* index = std::get_if<std::int64_t>(&selection_.start)) return std::min(*index, never);
    return ticks_until(std::get<Seconds>(selection_.start).count(), even_tags(0, input_.fps).tick);
  }

  /// As with a video, damage ends a loop where the input does.
  [[nodiscard]] bool wants_more() const {
    const bool repeats = selection_.loop && damaged_ == 0;
    return (next_index_ < std::ssize(files_) || repeats) && given_ + std::ssize(reading_) != selection_.frames;
  }

  void start_reading() {
    const std::size_t most =
        largest_bytes_ == 0 ? 1 : std::clamp<std::size_t>(bytes_ahead / largest_bytes_, 1, pools_.size());
    for (; reading_.size() < most && wants_more(); next_index_ += selection_.every) {
      Input file = input_;
      file.path = files_[next_index_ % files_.size()];
      FramePool& pool = pools_[started_++ % pools_.size()];
      reading_.push_back({next_index_, std::async(std::launch::async, read_still, std::move(file), std::ref(pool),
                                                  std::ref(context_))});
    }
  }

  Input input_;
  const std::vector<std::filesystem::path>& files_;
  Selection selection_;
  Context& context_;
  std::int64_t next_index_;
  std::int64_t given_ = 0;
  std::size_t started_ = 0;
  std::size_t largest_bytes_ = 0;
  std::size_t damaged_ = 0;
  std::vector<std::string> causes_;
  /// One for each thread.
  std::vector<FramePool> pools_;
  /// Last, because its end waits for the threads.
  std::deque<Reading> reading_;
};

}  // namespace

std::unique_ptr<Source> open_listing(const Input& input, const Listing& listing, const Selection& selection,
                                     Context& context) {
  const std::vector<std::filesystem::path>& others = listing.others;
  const std::string skipped =
      others.empty()       ? ""
      : others.size() == 1 ? fmt::format("{} is not a picture", others[0].string())
                           : fmt::format("{} entries, such as {}, are not pictures", others.size(), others[0].string());
  if (listing.pictures.empty()) {
    throw Error(fmt::format("{} has no pictures{}{}", input.path, others.empty() ? "" : ": ", skipped));
  }
  if (!others.empty()) context.note(fmt::format("not all of {} is read: {}", input.path, skipped));
  return std::make_unique<ListingSource>(input, listing, selection, context);
}

}  // namespace framelane::io

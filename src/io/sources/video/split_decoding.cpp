#include "io/sources/video/split_decoding.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

extern "C" {
#include <libavutil/imgutils.h>
}

namespace framelane::io {
namespace {

/// How far the decoder of the run that is being read may get ahead of its reader.
constexpr std::size_t most_ready_frames = 2;
/// How far the dealer may get ahead of the decoders.
constexpr std::size_t most_queued_bytes = std::size_t{64} << 20;
constexpr std::size_t most_queued_portions = 1024;
/// Another decoder may start each time this many frames have been taken.
constexpr std::int64_t frames_per_decoder = 16;

/// The dealer's thread cuts the feed into runs. Each decoder's thread claims the earliest run that has no decoder,
/// and fills it with frames. The reader empties the first run, then the next.
///
/// The first run never waits for room that later ones hold, and it was claimed before them. So it always moves on.
class SplitDecoding final : public Decoding {
 public:
  SplitDecoding(Feed& feed, Demuxer& demuxer, Context& context, const Split& split)
      : feed_(feed), demuxer_(demuxer), context_(context), split_(split) {}

  ~SplitDecoding() override {
    {
      const std::scoped_lock lock(mutex_);
      is_closing_ = true;
    }
    demuxer_.interrupt();
    for_dealer_.notify_all();
    for_decoders_.notify_all();
  }

  std::optional<Decoded> next() override {
    std::unique_lock lock(mutex_);
    if (!dealer_.joinable()) start_dealing();
    while (!runs_.empty()) {
      start_decoder();
      Run& run = runs_.front();
      if (!run.frames.empty()) return take_frame(run);
      if (!run.is_decoded) {
        for_reader_.wait(lock);
        continue;
      }
      keep_damage(run.damage);
      if (run.failure) std::rethrow_exception(run.failure);
      runs_.pop_front();
      for_dealer_.notify_one();
      for_decoders_.notify_all();
    }
    lock.unlock();
    dealer_.join();
    return std::nullopt;
  }

  [[nodiscard]] std::string damage() const override { return damage_; }
  [[nodiscard]] int decoders() const override { return static_cast<int>(decoders_.size()); }

 private:
  struct Waiting {
    Decoded decoded;
    std::string damage;
  };

  struct Run {
    /// The last is one to leave at, or nothing for the end of the stream.
    std::deque<std::optional<Portion>> portions;
    std::deque<Waiting> frames;
    /// The frames that its portions so far should make.
    std::int64_t length = 0;
    bool is_claimed = false;
    bool is_decoded = false;
    std::string damage;
    std::exception_ptr failure;
  };

  // The reader's side.

  void start_dealing() {
    Run& first = runs_.emplace_back();
    dealer_ = std::jthread([this, &first] { deal(&first); });
    for_decoders_.notify_all();
  }

  [[nodiscard]] std::int64_t allowed_decoders() const {
    return std::min<std::int64_t>(split_.decoders, 1 + taken_ / frames_per_decoder);
  }

  void start_decoder() {
    const auto unfinished = std::ranges::count(runs_, false, &Run::is_decoded);
    if (std::ssize(decoders_) < std::min(allowed_decoders(), unfinished))
      decoders_.emplace_back([this] { decode_runs(); });
  }

  Decoded take_frame(Run& run) {
    Waiting waiting = std::move(run.frames.front());
    run.frames.pop_front();
    if (++taken_ % frames_per_decoder == 0) for_dealer_.notify_one();
    keep_damage(waiting.damage);
    for_decoders_.notify_all();
    return std::move(waiting.decoded);
  }

  void keep_damage(const std::string& damage) {
    if (damage_.empty()) damage_ = damage;
  }

  // The dealer's side.

  void deal(Run* run) {
    try {
      while (true) {
        std::optional<Portion> portion = feed_.next();
        const bool is_last = !portion || portion->role == Portion::Role::leave;
        std::unique_lock lock(mutex_);
        if (!is_last && is_worth_a_cut(portion->entry, *run)) {
          portion->role = Portion::Role::leave;
          add(*run, portion);
          portion->role = Portion::Role::enter;
          run = &runs_.emplace_back();
          for_reader_.notify_one();
        }
        add(*run, std::move(portion));
        if (is_last) return;
        for_dealer_.wait(lock, [&] { return is_closing_ || may_deal(); });
        if (is_closing_) return;
      }
    } catch (...) {  // What was read is still decoded.
      const std::scoped_lock lock(mutex_);
      run->failure = std::current_exception();
      add(*run, std::nullopt);
    }
  }

  [[nodiscard]] bool is_worth_a_cut(Entry entry, const Run& run) const {
    return entry != Entry::none && run.length >= split_.shortest_run &&
           (entry == Entry::closed || run.length >= split_.shortest_open_run);
  }

  [[nodiscard]] bool may_deal() const {
    // Few at first, since the reader may want to skip them.
    const std::int64_t most_runs = std::min<std::int64_t>(2 * allowed_decoders(), split_.decoders + 2);
    return std::ssize(runs_) < most_runs && queued_bytes_ < most_queued_bytes &&
           queued_portions_ < most_queued_portions;
  }

  void add(Run& run, std::optional<Portion> portion) {
    if (portion) {
      run.length += portion->frames();
      queued_bytes_ += portion->bytes();
    }
    ++queued_portions_;
    run.portions.push_back(std::move(portion));
    if (run.portions.size() == 1) for_decoders_.notify_all();
  }

  // A decoder's side.

  void decode_runs() {
    std::optional<Decoder> decoder;
    while (Run* run = claim()) {
      std::exception_ptr failure;
      try {
        if (!decoder) decoder.emplace(demuxer_, context_, split_.threads, split_.nvdec);
        decode(*run, *decoder);
      } catch (...) {
        failure = std::current_exception();
      }
      const std::scoped_lock lock(mutex_);
      if (decoder) run->damage = decoder->damage();
      if (failure) run->failure = failure;
      run->is_decoded = true;
      for_reader_.notify_one();
      if (failure) return;
    }
  }

  /// Null when closing.
  Run* claim() {
    std::unique_lock lock(mutex_);
    const auto unclaimed = [&] { return std::ranges::find(runs_, false, &Run::is_claimed); };
    for_decoders_.wait(lock, [&] { return is_closing_ || unclaimed() != runs_.end(); });
    if (is_closing_) return nullptr;
    Run& run = *unclaimed();
    run.is_claimed = true;
    return &run;
  }

  void decode(Run& run, Decoder& decoder) {
    std::unique_lock lock(mutex_);
    bool is_ending = false;
    while (true) {
      for_decoders_.wait(lock, [&] { return is_closing_ || has_room(run); });
      if (is_closing_) return;
      WaitingRoom* const room = &run != &runs_.front() ? &waiting_room_ : nullptr;
      lock.unlock();
      std::optional<Decoded> decoded = decoder.receive(room);
      lock.lock();
      if (decoded) {
        add(run, {std::move(*decoded), decoder.damage()});
        continue;
      }
      if (is_ending) return;

      for_decoders_.wait(lock, [&] { return is_closing_ || !run.portions.empty(); });
      if (is_closing_) return;
      const std::optional<Portion> portion = take_portion(run);
      is_ending = !portion || portion->role == Portion::Role::leave;
      lock.unlock();
      decoder.send(portion);
      lock.lock();
    }
  }

  /// Room goes to the runs in order, each having all that it will need, since the reader gets to them in order.
  [[nodiscard]] bool has_room(const Run& run) const {
    if (&run == &runs_.front()) return run.frames.size() < most_ready_frames;
    std::size_t frames = runs_.front().frames.size() + run.frames.size();
    for (auto earlier = runs_.begin() + 1; &*earlier != &run; ++earlier) {
      frames += std::max<std::size_t>(earlier->length, earlier->frames.size());
    }
    return frames * largest_frame_ < split_.waiting_bytes;
  }

  void add(Run& run, Waiting waiting) {
    const AVFrame& frame = *waiting.decoded.frame;
    const int bytes = av_image_get_buffer_size(static_cast<AVPixelFormat>(frame.format), frame.width, frame.height, 64);
    largest_frame_ = std::max<std::size_t>(largest_frame_, std::max(bytes, 0));
    run.frames.push_back(std::move(waiting));
    if (&run == &runs_.front()) for_reader_.notify_one();
  }

  std::optional<Portion> take_portion(Run& run) {
    std::optional<Portion> portion = std::move(run.portions.front());
    run.portions.pop_front();
    if (portion) queued_bytes_ -= portion->bytes();
    --queued_portions_;
    if (may_deal()) for_dealer_.notify_one();
    return portion;
  }

  Feed& feed_;
  Demuxer& demuxer_;
  Context& context_;
  Split split_;
  std::string damage_;
  WaitingRoom waiting_room_;

  std::mutex mutex_;
  std::condition_variable for_reader_;
  std::condition_variable for_dealer_;
  std::condition_variable for_decoders_;
  std::deque<Run> runs_;
  std::int64_t taken_ = 0;
  std::size_t queued_bytes_ = 0;
  std::size_t queued_portions_ = 0;
  std::size_t largest_frame_ = 0;
  bool is_closing_ = false;

  std::jthread dealer_;
  std::vector<std::jthread> decoders_;
};

}  // namespace

std::unique_ptr<Decoding> decode_split(Feed& feed, Demuxer& demuxer, Context& context, const Split& split) {
  return std::make_unique<SplitDecoding>(feed, demuxer, context, split);
}

}  // namespace framelane::io

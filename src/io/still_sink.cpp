#include <algorithm>
#include <deque>
#include <future>
#include <thread>
#include <utility>

#include "io/sink.hpp"

namespace framelane::io {
namespace {

/// Of the frames that are being encoded at once. Each also takes a few times that for its encoder and its input.
constexpr std::size_t most_bytes_in_flight = std::size_t{128} << 20;

/// One picture a file. Several are encoded at once, but they are written in order, and none after a failure.
class StillSink final : public Sink {
 public:
  StillSink(StillCodec codec, OutputPath& path, const Context& context)
      : codec_(codec),
        path_(path),
        name_(path.name()),
        threads_(context.threads() > 0 ? context.threads() : std::max(1U, std::thread::hardware_concurrency())) {}

  void write(const Picture& picture) override {
    wait_until_in_flight(
        std::clamp<std::size_t>(most_bytes_in_flight / packed_bytes(picture.frame.type()), 1, threads_) - 1);
    const Written before = in_flight_.empty() ? Written{} : in_flight_.back();
    // A task's captures live as long as its future, so they are moved out to end with the work.
    in_flight_.emplace_back(std::async(std::launch::async, [this, own = picture, turn = before]() mutable {
      store(std::exchange(own, {}), std::exchange(turn, {}));
    }));
  }

  void finish() override { wait_until_in_flight(0); }

 private:
  using Written = std::shared_future<void>;

  void store(const Picture& picture, const Written& before) {
    const std::vector<std::uint8_t> bytes = encode_still(codec_, picture, name_);
    if (before.valid()) before.get();
    path_.begin(picture.tags.index).write(bytes);
    path_.end();
    if (path_.numbered()) path_.commit();
  }

  void wait_until_in_flight(std::size_t most) {
    for (; in_flight_.size() > most; in_flight_.pop_front()) in_flight_.front().get();
  }

  StillCodec codec_;
  OutputPath& path_;
  std::string name_;
  std::size_t threads_;
  /// Last, because destroying it waits for the tasks, which use the rest.
  std::deque<Written> in_flight_;
};

}  // namespace

std::unique_ptr<Sink> make_still_sink(StillCodec codec, OutputPath& path, const Context& context) {
  return std::make_unique<StillSink>(codec, path, context);
}

}  // namespace framelane::io

#include "io/sinks/parallel_encoder.hpp"

#include <algorithm>
#include <utility>

namespace framelane::io {
namespace {

/// Of the frames that are being encoded at once. Each also takes a few times that for its encoder and its input.
constexpr std::size_t most_bytes_in_flight = std::size_t{128} << 20;

}  // namespace

ParallelEncoder::ParallelEncoder(StillCodec codec, std::string output, Meter& meter, const Context& context,
                                 Store store)
    : codec_(codec), output_(std::move(output)), meter_(meter), threads_(context.cores()), store_(std::move(store)) {}

void ParallelEncoder::add(const Picture& picture) {
  const auto workers = std::clamp<std::size_t>(most_bytes_in_flight / packed_bytes(picture.frame.type()), 1, threads_);
  wait_until_in_flight(workers - 1);
  const Stored before = in_flight_.empty() ? Stored{} : in_flight_.back();
  const auto worker = static_cast<int>(added_++ % workers);
  // A task's captures live as long as its future, so they are moved out to end with the work.
  in_flight_.emplace_back(std::async(std::launch::async, [this, own = picture, earlier = before, worker]() mutable {
    encode_and_store(std::exchange(own, {}), std::exchange(earlier, {}), worker);
  }));
}

void ParallelEncoder::encode_and_store(Picture picture, const Stored& before, int worker) const {
  Turn turn(meter_, picture.tags, worker);
  const std::vector<std::uint8_t> file = encode_still(codec_, picture, output_);
  picture.tags.trail = turn.end();
  if (before.valid()) before.get();
  store_(picture, file);
}

void ParallelEncoder::wait_until_in_flight(std::size_t most) {
  for (; in_flight_.size() > most; in_flight_.pop_front()) in_flight_.front().get();
}

}  // namespace framelane::io

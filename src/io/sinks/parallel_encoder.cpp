#include "io/sinks/parallel_encoder.hpp"

#include <algorithm>
#include <utility>

namespace framelane::io {
namespace {

/// Of the frames that are being encoded at once. Each also takes a few times that for its encoder and its input.
constexpr std::size_t most_bytes_in_flight = std::size_t{128} << 20;

}  // namespace

ParallelEncoder::ParallelEncoder(StillCodec codec, std::string output, const Context& context, Store store)
    : codec_(codec), output_(std::move(output)), threads_(context.cores()), store_(std::move(store)) {}

void ParallelEncoder::add(const Picture& picture) {
  const std::size_t fitting = most_bytes_in_flight / packed_bytes(picture.frame.type());
  wait_until_in_flight(std::clamp<std::size_t>(fitting, 1, threads_) - 1);
  const Stored before = in_flight_.empty() ? Stored{} : in_flight_.back();
  // A task's captures live as long as its future, so they are moved out to end with the work.
  in_flight_.emplace_back(std::async(std::launch::async, [this, own = picture, turn = before]() mutable {
    encode_and_store(std::exchange(own, {}), std::exchange(turn, {}));
  }));
}

void ParallelEncoder::encode_and_store(const Picture& picture, const Stored& before) const {
  const std::vector<std::uint8_t> file = encode_still(codec_, picture, output_);
  if (before.valid()) before.get();
  store_(picture, file);
}

void ParallelEncoder::wait_until_in_flight(std::size_t most) {
  for (; in_flight_.size() > most; in_flight_.pop_front()) in_flight_.front().get();
}

}  // namespace framelane::io

#pragma once

#include <deque>
#include <functional>
#include <future>
#include <span>
#include <string>

#include "io/context.hpp"
#include "io/meter.hpp"
#include "io/sinks/still_encoder.hpp"

namespace framelane::io {

/// Encodes several pictures at once, and stores them one at a time, in order, and none after a failure.
class ParallelEncoder {
 public:
  using Store = std::function<void(const Picture& picture, std::span<const std::uint8_t> file)>;

  /// `output` names the file in messages. Destroying the encoder waits for the calls to `store`.
  ParallelEncoder(StillCodec codec, std::string output, Meter& meter, const Context& context, Store store);

  /// Both throw what an earlier picture's encoding or storing threw.
  void add(const Picture& picture);
  void drain() { wait_until_in_flight(0); }

 private:
  using Stored = std::shared_future<void>;

  void encode_and_store(Picture picture, const Stored& before, int worker) const;
  void wait_until_in_flight(std::size_t most);

  StillCodec codec_;
  std::string output_;
  Meter& meter_;
  std::size_t threads_;
  std::size_t added_ = 0;
  Store store_;
  /// Last, because destroying it waits for the tasks, which use the rest.
  std::deque<Stored> in_flight_;
};

}  // namespace framelane::io

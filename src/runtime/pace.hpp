#pragma once

#include <optional>

#include "io/context.hpp"
#include "io/picture.hpp"

namespace framelane::runtime {

/// Lets pictures pass when a camera would have taken them: the first at once, and the others by their timestamps.
class Pace {
 public:
  explicit Pace(const io::Context& context) : context_(context) {}

  /// Returns early once the context is stopped.
  void wait_for(const io::Tags& picture) {
    if (!first_) first_ = {picture.time, io::Clock::now()};
    context_.sleep(picture.seconds(picture.time - first_->time) - (io::Clock::now() - first_->passed));
  }

  /// Takes the next picture for the first.
  void restart() { first_.reset(); }

 private:
  struct First {
    std::int64_t time;
    io::Clock::time_point passed;
  };

  const io::Context& context_;
  std::optional<First> first_;
};

}  // namespace framelane::runtime

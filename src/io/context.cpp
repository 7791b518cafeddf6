#include "io/context.hpp"

#include <tbb/info.h>

#include <algorithm>
#include <thread>

namespace framelane::io {

int Context::cores() const { return threads_ > 0 ? threads_ : tbb::info::default_concurrency(); }

void Context::sleep(Seconds length) const {
  constexpr Seconds stop_check{0.025};
  const auto began = std::chrono::steady_clock::now();
  for (Seconds left = length; left > Seconds{} && !stopped();
       left = length - (std::chrono::steady_clock::now() - began)) {
    std::this_thread::sleep_for(std::min(left, stop_check));
  }
}

const Listing* Context::listing(const Input& input) {
  const std::scoped_lock lock(mutex_);
  if (!listings_.contains(input.path)) listings_.emplace(input.path, list(input));
  const std::optional<Listing>& found = listings_.at(input.path);
  return found ? &*found : nullptr;
}

void Context::note(const std::string& sentence) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::find(notes_, sentence) == notes_.end()) notes_.push_back(sentence);
}

std::vector<std::string> Context::notes() const {
  const std::scoped_lock lock(mutex_);
  return notes_;
}

}  // namespace framelane::io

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
  constexpr std::size_t most_notes = 500;
  const std::scoped_lock lock(mutex_);
  if (notes_.size() > most_notes || std::ranges::find(notes_, sentence) != notes_.end()) return;
  notes_.push_back(notes_.size() < most_notes ? sentence : "there are more notes, which are left out");
}

std::vector<std::string> Context::notes() const {
  const std::scoped_lock lock(mutex_);
  return notes_;
}

std::string which_time(int outage) { return outage > 1 ? " (outage " + std::to_string(outage) + ")" : ""; }

}  // namespace framelane::io

#pragma once

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

namespace framelane::ops {

/// The last few results of something slow, since a slider lowers its pipeline many times a second. Any thread may
/// use it.
template <class Key, class Result>
class Recent {
 public:
  template <class Make>
  Result get(const Key& key, Make make) {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find(entries_, key, &Entry::first);
    if (known == entries_.end()) {
      entries_.emplace_front(key, make());
      if (entries_.size() > most) entries_.pop_back();
    } else {
      entries_.splice(entries_.begin(), entries_, known);
    }
    return entries_.front().second;
  }

 private:
  using Entry = std::pair<Key, Result>;
  static constexpr std::size_t most = 4;

  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace framelane::ops

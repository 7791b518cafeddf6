#include "preview/page/channel.hpp"

#include <utility>

namespace framelane::preview {

std::unique_ptr<io::Sink> Channel::make_sink() {
  struct Poster final : io::Sink {
    explicit Poster(Channel& to) : channel(to) {}
    void write(const io::Picture& picture) override { channel.post(picture); }
    void finish(const io::Sound*) override {}

    Channel& channel;
  };
  return std::make_unique<Poster>(*this);
}

void Channel::post(const io::Picture& picture) {
  io::Turn turn(outlet_.writing, picture.tags);
  auto shot = std::make_shared<Shot>();
  shot->picture = picture;
  shot->picture.tags.trail = turn.end();
  outlet_.tally.pass(picture.tags);
  const std::scoped_lock lock(mutex_);
  newest_.swap(shot);
  ++number_;
  changed_.notify_all();
}

Channel::File Channel::next(std::int64_t& seen, Seconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return is_closed_ || number_ > seen; });
  if (is_closed_ || !newest_) return nullptr;
  seen = number_;
  const std::shared_ptr<Shot> shot = newest_;
  lock.unlock();
  std::call_once(shot->encoded, [&] {
    io::Turn turn(outlet_.encoding, shot->picture.tags);
    shot->file = std::make_shared<const std::vector<std::uint8_t>>(
        io::encode_still(io::StillCodec::jpeg, shot->picture, outlet_.name));
    std::ignore = turn.end();
    shot->picture = {};
  });
  return shot->file;
}

void Channel::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

}  // namespace framelane::preview

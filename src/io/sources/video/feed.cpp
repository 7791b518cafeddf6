#include "io/sources/video/feed.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace framelane::io {
namespace {

/// A pause empties the decoder's threads, which costs about as much as decoding this many frames.
constexpr std::int64_t least_skip = 16;
constexpr std::size_t most_leading = 64;
/// A group is held until its end shows that it is not needed.
constexpr std::size_t most_group_bytes = std::size_t{64} << 20;
constexpr std::size_t most_group_portions = 4096;

bool is_kept(const Portion::Packet& packet) { return (packet->flags & AV_PKT_FLAG_DISCARD) == 0; }

}  // namespace

int Portion::frames() const {
  const int own = is_shown && role != Role::leave ? 1 : 0;
  return own + (role == Role::enter ? 0 : static_cast<int>(std::ranges::count_if(leading, is_kept)));
}

std::size_t Portion::bytes() const {
  std::size_t sum = packet->size + parameter_sets.size();
  for (const Packet& each : leading) sum += each->size;
  return sum;
}

Feed::Feed(Demuxer& demuxer) : demuxer_(demuxer), inspector_(demuxer.parameters()) {}

std::optional<Portion> Feed::next() {
  if (ahead_.empty() && !read_portion()) return std::nullopt;
  Portion& front = ahead_.front();
  if (front.entry != Entry::none) {
    const std::int64_t last_group = frames_ - std::exchange(frames_at_entry_, frames_);
    if (std::exchange(is_paused_, false)) {
      front.role = Portion::Role::enter;
    } else if (aim_ - frames_ >= std::max(last_group, least_skip)) {
      front.role = Portion::Role::leave;
      is_paused_ = true;
    }
  }
  frames_ += front.frames();
  if (is_paused_) return front;
  Portion portion = std::move(front);
  ahead_.pop_front();
  return portion;
}

std::optional<std::vector<std::int64_t>> Feed::next_group() {
  std::vector<std::int64_t> stamps;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < most_group_portions && bytes < most_group_bytes; ++i) {
    if (i == ahead_.size() && !read_portion()) break;
    const Portion& portion = ahead_[i];
    for (const Portion::Packet& packet : portion.leading) {
      if (i > 0 && is_kept(packet)) stamps.push_back(stamp_of(*packet));
    }
    if (i > 0 && portion.entry != Entry::none) {
      std::ranges::sort(stamps);
      return stamps;
    }
    if (portion.is_shown) stamps.push_back(stamp_of(*portion.packet));
    bytes += portion.bytes();
  }
  return std::nullopt;
}

void Feed::skip_group() {
  ahead_.front().role = Portion::Role::enter;
  do {
    frames_ += ahead_.front().frames();
    ahead_.pop_front();
  } while (ahead_.front().entry == Entry::none);
  ahead_.front().role = Portion::Role::leave;
  frames_ += ahead_.front().frames();
}

bool Feed::read_portion() {
  std::optional<Inspected> first = after_leading_ ? std::exchange(after_leading_, std::nullopt) : read_packet();
  if (!first) return false;
  Portion portion{.packet = first->packet,
                  .entry = first->findings.entry,
                  .is_shown = first->findings.has_picture && is_kept(first->packet),
                  .is_monochrome = inspector_.is_monochrome()};
  if (portion.entry != Entry::none) portion.parameter_sets = inspector_.parameter_sets();
  while (portion.entry == Entry::open) {
    after_leading_ = read_packet();
    if (!after_leading_ || !after_leading_->findings.is_leading) break;
    portion.leading.push_back(after_leading_->packet);
    after_leading_.reset();
    if (portion.leading.size() == most_leading) portion.entry = Entry::none;
  }
  portion.follows_parameter_sets = inspector_.has_parameter_sets();
  portion.damage = demuxer_.damage();
  if (tap_) tap_(portion);
  ahead_.push_back(std::move(portion));
  return true;
}

std::optional<Feed::Inspected> Feed::read_packet() {
  Portion::Packet packet = has_ended_ ? nullptr : demuxer_.next();
  has_ended_ = !packet;
  if (has_ended_) return std::nullopt;
  const Inspector::Findings findings = inspector_.inspect(*packet);
  if (findings.has_hole) demuxer_.log().add("a part of a frame's data is blank");
  return Inspected{std::move(packet), findings};
}

/// Without timestamps of its own, as in AVI, a frame gets that of the packet that pushes it out of the decoder.
std::int64_t Feed::stamp_of(const AVPacket& packet) const {
  if (packet.pts != AV_NOPTS_VALUE || packet.dts == AV_NOPTS_VALUE) return packet.pts;
  const Tags timing{.tick = demuxer_.tick(), .rate = demuxer_.rate()};
  return av_sat_add64(packet.dts, demuxer_.parameters().video_delay * timing.duration());
}

}  // namespace framelane::io

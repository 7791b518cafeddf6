#include "io/sound.hpp"

namespace framelane::io {

std::shared_ptr<const Sound> joined(std::shared_ptr<const Sound> earlier, std::shared_ptr<const Sound> later) {
  constexpr std::size_t most_packets = 4096;  // A minute or more.
  if (!earlier || !later) return later ? std::move(later) : std::move(earlier);
  auto both = std::make_shared<Sound>(*earlier);
  std::vector<Sound::Packet>& packets = both->packets;
  packets.insert(packets.end(), later->packets.begin(), later->packets.end());
  if (packets.size() > most_packets) packets.erase(packets.begin(), packets.end() - most_packets);
  return both;
}

}  // namespace framelane::io

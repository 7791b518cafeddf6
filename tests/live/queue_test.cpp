#include "io/queue.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "io/sound.hpp"
#include "io/tally.hpp"

namespace framelane::test {
namespace {

using io::WhenFull;
using testing::ElementsAre;
using Queue = io::Queue<io::Picture>;
using Outcome = Queue::Outcome;

/// Its sound is one packet, whose track is the frame's index.
io::Picture numbered(std::int64_t index) {
  io::Picture picture{{}, {.index = index}};
  picture.tags.sound = std::make_shared<io::Sound>(io::Sound{{}, 0, {{static_cast<std::size_t>(index), nullptr}}});
  return picture;
}

std::vector<std::size_t> sound_of(const std::optional<io::Picture>& picture) {
  std::vector<std::size_t> indices;
  for (const io::Sound::Packet& packet : picture.value().tags.sound->packets) indices.push_back(packet.track);
  return indices;
}

TEST(Queue, HoldsOneHugeItemAtATime) {
  constexpr std::size_t huge = std::size_t{1} << 30;
  Queue queue({});
  ASSERT_EQ(queue.push(numbered(1), huge), Outcome::queued);
  std::jthread closer([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Only gives a wrongly accepted push time to happen.
    queue.close();
  });
  EXPECT_EQ(queue.push(numbered(2), huge), Outcome::closed);
  EXPECT_THAT(sound_of(queue.pop()), ElementsAre(1));
  EXPECT_FALSE(queue.pop());
}

TEST(Queue, CountsWhatItDropsAndKeepsItsSoundInOrder) {
  std::vector<std::int64_t> dropped;
  const auto count = [&](const io::Tags& tags) { dropped.push_back(tags.index); };
  Queue recording({WhenFull::drops_it, 2}, count);
  for (int i = 0; i < 4; ++i) recording.push(numbered(i), 1);
  EXPECT_THAT(sound_of(recording.pop()), ElementsAre(0));
  recording.push(numbered(4), 1);
  EXPECT_THAT(sound_of(recording.pop()), ElementsAre(1));
  EXPECT_THAT(sound_of(recording.pop()), ElementsAre(2, 3, 4));
  EXPECT_THAT(std::exchange(dropped, {}), ElementsAre(2, 3));

  Queue input({WhenFull::drops_oldest, 3}, count);
  for (int i = 0; i < 4; ++i) input.push(numbered(i), 1);
  EXPECT_THAT(sound_of(input.pop()), ElementsAre(0, 1));
  EXPECT_THAT(sound_of(input.pop(true)), ElementsAre(2, 3));
  EXPECT_THAT(dropped, ElementsAre(0, 2));
}

TEST(Tally, GivesPercentilesJustAboveTheTrueOnes) {
  io::Tally tally;
  for (int seconds = 1; seconds <= 200; ++seconds)
    tally.pass({.arrival = io::Clock::now() - std::chrono::seconds(seconds)});
  tally.pass({.is_repeat = true});
  EXPECT_EQ(tally.passed(), 200);
  EXPECT_NEAR(tally.latency().p50.count(), 101.1, 1.1);
  EXPECT_NEAR(tally.latency().p99.count(), 199.5, 1.5);
  EXPECT_NEAR(tally.latency().max.count(), 200.5, 0.5);
}

}  // namespace
}  // namespace framelane::test

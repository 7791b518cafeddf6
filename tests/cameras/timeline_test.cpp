#include "io/sources/cameras/timeline.hpp"

#include <gmock/gmock.h>

#include <vector>

namespace framelane::test {
namespace {

using std::chrono::milliseconds;
using testing::ElementsAre;

constexpr io::Clock::time_point start{std::chrono::hours(1)};
constexpr std::uint64_t short_ids = 65535;
constexpr std::uint64_t sequences = std::uint64_t{1} << 32;

std::vector<std::int64_t> indices(std::uint64_t period, const std::vector<std::uint64_t>& counts) {
  io::Timeline timeline(period, start);
  std::vector<std::int64_t> all;
  for (const std::uint64_t count : counts) all.push_back(timeline.place({count, 0, start}).index);
  return all;
}

struct Moment {
  std::uint64_t clock_ms;
  int arrival_ms;
};

/// In ticks, of which a millisecond has 90.
std::vector<std::int64_t> times(const std::vector<Moment>& moments) {
  io::Timeline timeline(sequences, start);
  std::vector<std::int64_t> all;
  for (const auto [clock_ms, arrival_ms] : moments) {
    all.push_back(timeline.place({0, clock_ms * 1'000'000, start + milliseconds(arrival_ms)}).time);
  }
  return all;
}

TEST(Timeline, KeepsGapsAcrossAWrap) {
  EXPECT_THAT(indices(sequences, {7, 8, 21}), ElementsAre(0, 1, 14));
  EXPECT_THAT(indices(sequences, {sequences - 2, sequences - 1, 0, 2}), ElementsAre(0, 1, 2, 4));
  EXPECT_THAT(indices(short_ids, {65534, 65535, 1}), ElementsAre(0, 1, 2));
  EXPECT_THAT(indices(short_ids, {65534, 2}), ElementsAre(0, 3));
  EXPECT_THAT(indices(short_ids, {65535, 65536, 165536}), ElementsAre(0, 1, 100001));
}

TEST(Timeline, CountsForACameraThatDoesNot) {
  EXPECT_THAT(indices(sequences, {0, 0, 0}), ElementsAre(0, 1, 2));
  EXPECT_THAT(indices(short_ids, {900, 901, 1, 3}), ElementsAre(0, 1, 2, 4));
  EXPECT_THAT(indices(short_ids, {5'000'000, 1, 2}), ElementsAre(0, 1, 2));
  EXPECT_THAT(indices(sequences, {1, 0x7000'0000, 2}), ElementsAre(0, 1, 2));
}

TEST(Timeline, LeavesAnIndexForEachIncompleteFrame) {
  io::Timeline timeline(sequences, start);
  timeline.skip();
  EXPECT_EQ(timeline.place({5}).index, 1);
  timeline.skip();
  EXPECT_EQ(timeline.place({7}).index, 3);
  timeline.skip();
  timeline.skip();
  EXPECT_EQ(timeline.place({7}).index, 6);
}

TEST(Timeline, FollowsTheCamerasClockThroughAStall) {
  EXPECT_THAT(times({{500, 10}, {510, 5000}, {520, 5001}, {5500, 5010}}), ElementsAre(0, 900, 1800, 450'000));
}

TEST(Timeline, GoesByArrivalWhereTheClockFails) {
  EXPECT_THAT(times({{0, 10}, {0, 20}, {0, 40}}), ElementsAre(0, 900, 2700));
  EXPECT_THAT(times({{900, 10}, {100, 20}, {105, 40}}), ElementsAre(0, 900, 1350));
  EXPECT_THAT(times({{100, 10}, {3'600'000, 20}, {3'600'005, 40}}), ElementsAre(0, 900, 1350));
  EXPECT_THAT(times({{100, 10}, {100, 10}, {100, 10}}), ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace framelane::test

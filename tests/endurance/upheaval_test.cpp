// Runs that are steered from several threads while an output fails. `./dev test --races` is where these tell most.

#include <atomic>
#include <fstream>
#include <thread>

#include "framelane/error.hpp"
#include "live/background.hpp"
#include "support/devices.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Does something to a run over and over on a thread of its own, with the number of the turn.
template <class Act>
std::jthread meddler(std::atomic<int>& turns, Act act) {
  return std::jthread([&turns, act](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) act(turns++);
  });
}

class Upheaval : public OnEachDevice, public Workspace {
 protected:
  void steer_until_a_pipe_closes(bool live) {
    ok("mkfifo pipe.raw");
    const std::string name = live ? "live" : "file";
    Input scene = live_scene(200);
    scene.live = live;
    framelane::Run run(
        {.input = scene,
         .pipeline = "gray | diff | threshold 9 | open 3 | @mask | blobs | @found; @in | draw @found",
         .outputs = {{name + ".mp4"}, {name + ".jsonl", "found"}, {name + "/%d.jpg"}, {"pipe.raw", "mask"}},
         .selection = {.loop = true},
         .device = device(),
         .report = name + ".json",
         .trace = name + "-trace.json"});
    std::array<std::atomic<int>, 4> turns{};
    const std::array meddlers{
        meddler(turns[0], [&](int turn) { run.set("threshold", std::to_string(turn % 50)); }),
        meddler(turns[1], [&](int turn) { run.set("open.shape", turn % 2 == 0 ? "cross" : "rect"); }),
        meddler(turns[2], [&](int turn) { turn % 8 == 1 ? run.step() : run.pause(turn % 8 == 0); }),
        meddler(turns[3], [&](int /*turn*/) { EXPECT_GE(run.progress().frames_in, 0); })};

    std::ifstream pipe("pipe.raw");
    int frames = 0;
    while (frames < 40 || turns[0] < 10 || turns[1] < 10) {
      ASSERT_TRUE(pipe.ignore(std::streamsize{64} * 48).good());
      ++frames;
    }
    pipe.close();
    EXPECT_THAT([&] { return run.finish(); }, ThrowsMessage<Error>(HasSubstr("Broken pipe")));
    // The other outputs are whole, and from a file they have all that the pipe got.
    EXPECT_GE(frame_count(name + ".mp4"), live ? 1 : frames);
    EXPECT_THAT(read(name + ".jsonl"), testing::EndsWith("}\n"));
    EXPECT_THAT(read(name + ".json"), HasSubstr("Broken pipe"));
  }
};

TEST_P(Upheaval, OfAFileEndsWithTheCauseAndWholeFiles) { steer_until_a_pipe_closes(false); }
TEST_P(Upheaval, OfALiveInputEndsWithTheCauseAndWholeFiles) { steer_until_a_pipe_closes(true); }

FRAMELANE_ON_EACH_DEVICE(Upheaval);

}  // namespace
}  // namespace framelane::test

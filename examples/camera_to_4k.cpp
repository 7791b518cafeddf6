// Records a 1080p Bayer camera as 4K H.264, until Ctrl-C or for so many frames.
//
//   example_camera_to_4k /dev/video0 take.mp4
//   example_camera_to_4k test: take.mp4 120

#include <atomic>
#include <csignal>
#include <framelane/framelane.hpp>
#include <iostream>

namespace fl = framelane;
using namespace fl::typed;

namespace {
std::atomic<bool> interrupted = false;
}

int main(int argc, char** argv) try {
  if (argc < 3) throw fl::UsageError("give a camera, a video's name and, if you like, a number of frames");
  std::signal(SIGINT, [](int) { interrupted = true; });

  // Reading, computing and encoding each get a thread. The GPU is used if there is one.
  fl::Job job{.input = {.path = argv[1], .format = fl::Format::bayer_rggb8, .size = fl::Size{1920, 1080}},
              .pipeline = balance() | debayer() | resize({3840, 2160}) | h264({.bitrate = 40'000'000}),
              .outputs = {{argv[2]}}};
  if (argc > 3) job.selection.frames = std::stoll(argv[3]);

  const fl::Report report = fl::run(job, [](const fl::Progress&) { return !interrupted; });

  for (const std::string& note : report.notes) std::cerr << note << '\n';
  for (const fl::OutputReport& output : report.outputs) {
    std::cout << output.frames << " frames of " << output.encoder << " on " << fl::name(report.device) << ", and "
              << output.dropped.total() << " dropped\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

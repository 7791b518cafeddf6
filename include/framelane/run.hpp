#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "framelane/api.hpp"
#include "framelane/callback.hpp"
#include "framelane/device.hpp"
#include "framelane/format.hpp"
#include "framelane/report.hpp"

namespace framelane {

/// One of a camera's own settings, such as `exposure` and `5000`.
struct Control {
  std::string name;
  std::string value;
};

/// Where frames come from.
struct Input {
  /// A video, a still, a raw file, `-` for standard input, or `test:` for the built-in scene. Or many stills: a
  /// folder, a glob such as `shots/*.jpg`, or a numbered name such as `frames/%05d.png`. Or a camera: `/dev/video0`,
  /// `aravis:`, `aravis:ID` or `rtsp://…`.
  std::string path{};
  /// These describe raw input and the test scene, and choose a camera's mode. A Bayer format also says that a grey
  /// file or camera gives a mosaic.
  std::optional<Format> format{};
  std::optional<Size> size{};
  /// Chooses a camera's Motion JPEG, in place of a format.
  bool motion_jpeg = false;
  /// Bytes from one row of raw input to the next. Zero means no padding.
  std::size_t stride = 0;
  /// Frames a second. It chooses a camera's rate, and replaces a video's own timestamps.
  std::optional<double> fps{};
  /// Treats any input as a camera: a file or the test scene plays at its frame rate, and a pipe at its own pace.
  /// Nothing then holds it back, so what cannot keep up drops frames.
  bool live = false;
  /// They are set in this order, and again whenever the camera is reopened.
  std::vector<Control> controls{};
};

/// Which of the input's frames are processed.
struct Selection {
  /// A frame's index, or a time after the first frame.
  std::variant<std::int64_t, Seconds> start{};
  /// The most frames to process.
  std::optional<std::int64_t> frames{};
  std::int64_t every = 1;
  /// Repeats the input, with indices and times counting on.
  bool loop = false;
};

/// Where one of the pipeline's values goes.
struct Destination {
  /// A file, whose extension says what to write; `-` or `raw:-` for standard output; `null`; an `rtsp://` server to
  /// publish to; or a preview: `window` or `http://[HOST]:PORT`.
  std::string path{};
  /// A name given with `@name`, without the `@`. Empty means the last value of a kind that it can hold.
  std::string value{};
};

/// Keeps only the spells in which a list is not empty: a new video file for each, and of numbered stills only theirs.
struct Trigger {
  /// The list's name, without the `@`.
  std::string value{};
  /// A clip has at least this much more on each side.
  Seconds before{};
  Seconds after{};
};

/// A whole run: an input, a pipeline and its outputs.
struct Job {
  Input input{};
  std::string pipeline{};
  /// With none, the result is computed and dropped.
  std::vector<Destination> outputs{};
  Selection selection{};
  /// Automatic is the CPU for a small job, and otherwise the GPU if one is usable.
  Device device{};
  /// CPU threads for the pipeline and for each codec. Zero means one for each core.
  int threads = 0;
  bool fuse = true;
  /// Lets a finished output replace an existing file. An input is never replaced.
  bool overwrite = false;
  /// Starts a new video file this often. Each name needs `{time}` or a frame's number in it.
  std::optional<Seconds> segment{};
  std::optional<Trigger> when{};
  /// For `call` steps. They run on the run's own threads, one at a time, and also get the frames of a live input's
  /// warm-up and of a paused preview. An exception ends the run, as an Error with its message.
  Callbacks callbacks{};
  /// Files for the Report as JSON, and for a timeline that Perfetto opens. Empty means none. They are written even if
  /// the run fails midway, and `overwrite` holds for them too.
  std::string report{};
  std::string trace{};
};

/// A job that is running, with reading, computing and each output on threads of their own. Any thread may watch and
/// steer it. FFmpeg's log, which is global, is taken over to learn the causes of failures.
class FRAMELANE_API Run {
 public:
  /// Returns at once.
  explicit Run(Job job);
  /// Stops it, and waits until its files are complete.
  ~Run();

  [[nodiscard]] Progress progress() const;

  /// As `Pipeline::set`, but no frame waits for it: the old values hold until any new kernel has been compiled. A
  /// paused preview shows the effect too. It waits for start-up, and throws a UsageError for what the run cannot take.
  void set(std::string_view setting, std::string_view value);
  /// Holds a file at the frame that it has reached. A live input and its recordings go on, and only previews hold.
  void pause(bool paused = true);
  /// Pauses at the next frame.
  void step();
  /// Stops the input. The frames already read are still written, and the files are completed.
  void stop();

  /// Whether it has ended by then.
  [[nodiscard]] bool wait_for(Seconds most) const;
  /// Waits for the end. A mistake in the job is a UsageError. Any other failure is an Error that names the first cause,
  /// thrown once what could be read has been written.
  [[nodiscard]] Report finish() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Called on the thread that called `run`, many times a second. Returning false stops the run.
using Watcher = std::function<bool(const Progress&)>;

/// Runs a job to its end, and throws as `Run::finish` does.
FRAMELANE_API Report run(const Job& job, const Watcher& watcher = {});

/// What `run` would do, as text. It reads the first frame and writes nothing, and needs no GPU to describe one.
[[nodiscard]] FRAMELANE_API std::string explain(const Job& job);

/// Reads `OUTPUT` or `@NAME=OUTPUT`.
[[nodiscard]] FRAMELANE_API Destination parse_destination(std::string_view text);
/// Reads a frame's index such as `300`, or a time such as `12.5s`. Throws a UsageError for anything else.
[[nodiscard]] FRAMELANE_API std::variant<std::int64_t, Seconds> parse_start(std::string_view text);
/// Reads a length of time such as `90s`, `10m` or `1.5h`. Throws a UsageError for anything else.
[[nodiscard]] FRAMELANE_API Seconds parse_duration(std::string_view text);
/// Reads `NAME=VALUE`, or a bare name for a button or a command.
[[nodiscard]] FRAMELANE_API Control parse_control(std::string_view text);
/// Reads `25`, `29.97` or `30000/1001`. Throws a UsageError for anything else.
[[nodiscard]] FRAMELANE_API double parse_fps(std::string_view text);

}  // namespace framelane

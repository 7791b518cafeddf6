#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "framelane/run.hpp"
#include "io/context.hpp"
#include "io/orientation.hpp"
#include "io/picture.hpp"
#include "io/pool.hpp"

namespace framelane::io {

struct SourceInfo {
  /// For messages.
  std::string name;
  /// What it holds, such as "h264 in mov".
  std::string kind;
  /// An estimate.
  std::optional<std::int64_t> frames{};
  /// Whether it is a pipe, which has no known end and can be read only once.
  bool is_stream = false;
  /// Whether its time goes on decoding, but for the context's `reading_time`.
  bool decodes = false;
  /// What a video says of its frames before any is decoded, or else zero.
  Size size{};
  /// Whether the source has applied the selection itself, and gives no other frames.
  bool is_selected = false;
  /// What a camera's frames will be like, if it knows without taking one. The frame has only a type.
  std::optional<Picture> announced{};
  /// The path that leads to the same camera again, if the input's might lead to another.
  std::string own_path{};
};

/// Gives upright frames in order, in host memory unless `decode_on` says otherwise.
///
/// A camera's source is one connection to it. Its indices start at 0 and pass over the frames that went missing or came
/// incomplete. It waits through any silence until the context is stopped, and throws an Error if it is lost.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual SourceInfo info() const = 0;
  /// Comes once, before `next`. A camera takes no frame until then.
  virtual void start() {}
  /// Nothing at the end. A frame that the source has to fill comes from `frames`.
  [[nodiscard]] virtual std::optional<Picture> next(FramePool& frames) = 0;
  /// What is wrong with the part read so far, as a sentence, or an empty string. Reading goes on past damage.
  [[nodiscard]] virtual std::string damage() const { return {}; }

  /// How many frames a camera has sent that were not whole, and so were left out.
  [[nodiscard]] virtual std::int64_t incomplete() const { return 0; }

  /// Before the first frame, offers a GPU. True means that frames may come in its memory, complete, as the nv12 or
  /// p010le form of the planar ones that the host would get.
  virtual bool decode_on(int /*gpu*/) { return false; }
  /// Allows it to leave out the frames before this index, and those before this time. The tags show what it did.
  virtual void skip_to(std::int64_t /*index*/, std::int64_t /*time*/) {}
  /// What has decoded the compressed video so far, or an empty string if it has none.
  [[nodiscard]] virtual std::string decoder() const { return {}; }
};

/// The selection is the caller's to apply, unless the source's info says otherwise.
[[nodiscard]] std::unique_ptr<Source> open_source(const Input& input, const Selection& selection, Context& context);
/// For an input that is one file or pipe.
[[nodiscard]] std::unique_ptr<Source> open_file(const Input& input, Context& context);

/// Whether it is a V4L2 device, `aravis:` or an RTSP stream.
[[nodiscard]] bool is_camera(const Input& input);
[[nodiscard]] inline bool is_live(const Input& input) { return input.live || is_camera(input); }

/// The format that a source's frame has, or would have had if it had been decoded on the host.
[[nodiscard]] Format format_on_host(const View& frame);
/// The path under which the input's file can be examined. Empty for the test scene and for cameras.
[[nodiscard]] std::filesystem::path file_of(const Input& input);
/// What `{name}` stands for in an output's path.
[[nodiscard]] std::string stem_of(const Input& input);
/// The extension with its dot, in lower case.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);
[[nodiscard]] bool is_raw(const Input& input);
[[nodiscard]] bool is_named_as_still(const std::filesystem::path& path);
/// Throws a UsageError for a rate past the limits.
void check_fps(double fps);
/// Throws an Error that names the file, if the size that it declares is past the limits.
void check_declared_size(std::string_view name, std::int64_t width, std::int64_t height);
/// What `Source::damage` says of a file. It is empty if the cause is.
[[nodiscard]] std::string describe_damage(std::string_view name, std::string_view cause, bool has_frames);

// The kinds of source that `open_source` chooses between.
[[nodiscard]] std::unique_ptr<Source> open_listing(const Input& input, const Listing& listing,
                                                   const Selection& selection, Context& context);
[[nodiscard]] std::unique_ptr<Source> open_still(const Input& input, Context& context);
/// An orientation takes the place of the one that FFmpeg finds.
[[nodiscard]] std::unique_ptr<Source> open_media(const Input& input, Context& context,
                                                 std::optional<Orientation> orientation = {});
[[nodiscard]] std::unique_ptr<Source> open_raw(const Input& input, const Context& context);
/// An endless scene has as many frames as are read.
[[nodiscard]] std::unique_ptr<Source> open_test_scene(const Input& input, bool endless);

}  // namespace framelane::io

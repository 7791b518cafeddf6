#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "framelane/run.hpp"
#include "io/context.hpp"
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
  /// What a video says of its frames before any is decoded, or else zero.
  Size size{};
};

/// Gives upright frames in order, in host memory unless `decode_on` says otherwise.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual SourceInfo info() const = 0;
  /// Nothing at the end. A frame that the source has to fill comes from `frames`.
  [[nodiscard]] virtual std::optional<Picture> next(FramePool& frames) = 0;
  /// What is wrong with the part read so far, as a sentence, or an empty string. Reading goes on past damage.
  [[nodiscard]] virtual std::string damage() const { return {}; }

  /// Before the first frame, offers a GPU. True means that frames may come in its memory, complete, as the nv12 or
  /// p010le form of the planar ones that the host would get.
  virtual bool decode_on(int /*gpu*/) { return false; }
  /// Allows it to leave out the frames before this index, and those before this time. The tags show what it did.
  virtual void skip_to(std::int64_t /*index*/, std::int64_t /*time*/) {}
  /// What has decoded the compressed video so far, or an empty string if it has none.
  [[nodiscard]] virtual std::string decoder() const { return {}; }
};

/// `endless` asks a source that makes up its frames for as many as are read.
[[nodiscard]] std::unique_ptr<Source> open_source(const Input& input, bool endless, Context& context);

/// The format that a source's frame has, or would have had if it had been decoded on the host.
[[nodiscard]] Format format_on_host(const View& frame);
/// The path under which the input's file can be examined. Empty for the test scene.
[[nodiscard]] std::filesystem::path file_of(const Input& input);
/// What `{name}` stands for in an output's path.
[[nodiscard]] std::string stem_of(const Input& input);
/// The extension with its dot, in lower case.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);
/// Throws a UsageError for a URL, and shows only its scheme because the rest may hold a password.
void refuse_url(std::string_view path);

// The kinds of source that `open_source` chooses between.
[[nodiscard]] std::unique_ptr<Source> open_media(const Input& input, Context& context);
[[nodiscard]] std::unique_ptr<Source> open_raw(const Input& input, const Context& context);
[[nodiscard]] std::unique_ptr<Source> open_test_scene(const Input& input, bool endless);

}  // namespace framelane::io

#include <fmt/format.h>

#include "framelane/still.hpp"
#include "image/names.hpp"
#include "io/source.hpp"

namespace framelane {

Frame read_still(const std::filesystem::path& path) {
  // This also keeps out pipes, devices and addresses, which could not be read twice or would never end.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    throw Error(fmt::format("cannot read {}: {}", printable(path.string()),
                            error ? error.message() : "it is not a plain file"));
  }
  io::Context context(1);
  io::FramePool frames;
  const Input input{.path = path.is_relative() ? "." / path : path};
  const std::unique_ptr<io::Source> source = io::open_still(input, context);
  const std::optional<io::Picture> picture = source->next(frames);
  if (const std::string damage = source->damage(); !damage.empty()) throw Error(damage);
  if (!picture) throw Error(fmt::format("{} holds no picture", printable(path.string())));
  Frame still(picture->frame.type());
  copy(picture->frame, still);
  return still;
}

}  // namespace framelane

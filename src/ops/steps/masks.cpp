#include <filesystem>
#include <tuple>

#include "framelane/still.hpp"
#include "ops/arithmetic.hpp"
#include "ops/filter.hpp"
#include "ops/recent.hpp"
#include "ops/storage.hpp"

namespace framelane::ops {
namespace {

using graph::Stencil;

Picture mask(const Call& call) {
  Builder& builder = call.builder;
  const Picture& named = other_picture(call, "mask");
  // A stencil's inputs have one depth, and no dim word may round to zero on its way there.
  const PlaneId open = named.depth() == call.input.depth()
                           ? brightest_of(builder, named)
                           : with_bits(builder, not_black(builder, named).planes.front(), 8, call.input.encoding.bits);
  return filtered(call, [&](PlaneId plane) { return builder.make(Stencil::of<kernels::Mask>(), {plane, open}); });
}

Frame still_at(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  static Recent<std::tuple<fs::path, fs::file_time_type, std::uintmax_t>, Frame> stills;
  std::error_code ignored;  // Reading says what is wrong with a file.
  return stills.get({fs::absolute(path, ignored), fs::last_write_time(path, ignored), fs::file_size(path, ignored)},
                    [&] { return read_still(path); });
}

Picture load(const Call& call) {
  Frame still;
  try {
    still = still_at(call.arguments.get<std::filesystem::path>("file"));
  } catch (const Error& error) {
    throw ArgumentError("file", error.what());
  }
  return load_still(call.builder, still);
}

double square_pixels(const Call& /*call*/, double /*input*/) { return 1; }

}  // namespace

std::vector<Descriptor> mask_steps() {
  return {
      {.name = "mask",
       .summary = "Zero where another value is black, and unchanged elsewhere",
       .details = "Colour is black only where all three channels are zero.",
       .example = "threshold 100 | @bright; @in | mask @bright",
       .parameters =
           {{.name = "other", .summary = "A value of the same size", .takes = Takes::reference, .positional = true}},
       .lower = mask},
      {.name = "load",
       .summary = "Starts a chain from a still, such as a reference or a zone",
       .details = "It reads what a run reads, once. A relative name starts from the current folder.",
       .example = "load zone.png | @zone; @in | mask @zone",
       .parameters = {{.name = "file", .summary = "The picture", .takes = Takes::file, .positional = true}},
       .lower = load,
       .aspect = square_pixels,
       .starts_chain = true},
  };
}

}  // namespace framelane::ops

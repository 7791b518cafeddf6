#include "ops/arithmetic.hpp"
#include "ops/filter.hpp"
#include "ops/lists.hpp"

namespace framelane::ops {
namespace {

using graph::BufferId;
using graph::Custom;
using Role = graph::Buffer::Role;

constexpr int most_corners = 10'000;

BufferId scratch(Builder& builder, std::size_t bytes) { return builder.add_buffer({Role::scratch, {bytes, 1}}); }

/// Returns the last frame's. This frame's is the buffer after it.
BufferId state(Builder& builder, std::size_t bytes) {
  const BufferId previous = builder.add_buffer({Role::previous, {bytes, 1}});
  builder.add_buffer({Role::next, {bytes, 1}});
  return previous;
}

/// Each channel in 8 bits, in a plane of its own.
Picture in_plain_bytes(Builder& builder, Picture picture) {
  picture.planes = each_plane(picture.planes, [&](PlaneId plane) {
    return builder.apart(with_bits(builder, plane, picture.encoding.bits, 8));
  });
  picture.encoding.bits = 8;
  picture.encoding.has_alpha = false;
  picture.alpha.reset();
  return picture;
}

Picture with_list(Picture picture, const List& list) {
  picture.list = std::make_shared<const List>(list);
  return picture;
}

Picture blobs(const Call& call) {
  Builder& builder = call.builder;
  const Picture mask = in_plain_bytes(builder, not_black(builder, call.input));
  const analysis::Plan plan = analysis::find_blobs(mask.size, call.arguments.get<int>("min_area"));
  const List list{ValueKind::blobs, scratch(builder, plan.result_bytes), plan.result_bytes};
  builder.write(Custom{plan.routine, {}, {list.buffer, scratch(builder, plan.scratch_bytes)}}, mask.planes);
  return with_list(mask, list);
}

Picture corners(const Call& call) {
  using enum analysis::CornerMethod;
  Builder& builder = call.builder;
  const Arguments& arguments = call.arguments;
  const analysis::CornerSettings settings{
      arguments.choice<analysis::CornerMethod>("method", {shi_tomasi, harris, fast}).value(), arguments.get<int>("max"),
      static_cast<float>(arguments.get<double>("quality")), arguments.get<int>("distance")};
  const Picture gray = in_plain_bytes(builder, as_gray(builder, call.input));
  const analysis::Plan plan = analysis::find_corners(gray.size, settings);
  const List list{ValueKind::corners, scratch(builder, plan.result_bytes), plan.result_bytes, settings};
  builder.write(Custom{plan.routine, {}, {list.buffer, scratch(builder, plan.scratch_bytes)}}, gray.planes);
  return with_list(gray, list);
}

Picture track(const Call& call) {
  Builder& builder = call.builder;
  const List& corners = *call.input.list;
  const analysis::Plan plan = analysis::follow_tracks(call.input.size, corners.corners);
  const BufferId tracks = state(builder, plan.result_bytes);
  const BufferId pyramid = state(builder, plan.state_bytes);
  builder.write(Custom{plan.routine,
                       {corners.buffer, tracks, pyramid},
                       {tracks + 1, pyramid + 1, scratch(builder, plan.scratch_bytes)}},
                call.input.planes);
  return with_list(call.input, {ValueKind::tracks, tracks + 1, plan.result_bytes, corners.corners});
}

Picture background(const Call& call) {
  Builder& builder = call.builder;
  const Picture seen = in_plain_bytes(builder, as_gray_or_rgb(builder, call.input));
  const analysis::Plan plan =
      analysis::subtract_background(seen.size, static_cast<int>(seen.planes.size()),
                                    call.arguments.get<int>("threshold"), call.arguments.get<int>("forget"));
  const BufferId backdrop = state(builder, plan.state_bytes);
  const Custom subtract{plan.routine, {backdrop}, {backdrop + 1, scratch(builder, plan.scratch_bytes)}};
  return {{}, seen.size, {builder.make(subtract, seen.planes)}};
}

Picture draw(const Call& call) {
  const Picture& value = call.values[call.arguments.get<Reference>("value").value];
  check_counts(value, "draw");
  const std::optional<Word> colour = call.arguments.find<Word>("colour");
  return drawn_on(call.builder, call.input, value, colour ? std::optional(colour->index) : std::nullopt);
}

}  // namespace

std::vector<Descriptor> measuring_steps() {
  return {
      {.name = "background",
       .summary = "255 where the picture differs from a model of what does not move",
       .details = "The model starts as the first frame, and again when the light comes on or goes off. It follows a "
                  "change of exposure or white balance at once, and other "
                  "small changes over some tens of frames. A pixel that flickers needs to differ by more.",
       .example = "background | open 3",
       .parameters = {{.name = "threshold",
                       .summary = "The difference in any channel that counts, in levels of 255",
                       .takes = Takes::integer,
                       .low = 1,
                       .high = 254,
                       .preset = "25",
                       .positional = true},
                      {.name = "forget",
                       .summary = "The frames after which something that has stopped joins the background",
                       .takes = Takes::integer,
                       .low = 1,
                       .high = 65'000,
                       .preset = "150"}},
       .lower = background},
      {.name = "blobs",
       .summary = "Lists the 8-connected regions that are not black",
       .details =
           "They equal OpenCV's connected components, in the order of their first pixels. The list has no limit.",
       .example = "threshold 200 | blobs min_area=20",
       .parameters = {{.name = "min_area",
                       .summary = "Regions of fewer pixels are left out",
                       .takes = Takes::integer,
                       .low = 1,
                       .high = max_pixels,
                       .preset = "1"}},
       .lower = blobs,
       .gives = ValueKind::blobs},
      {.name = "corners",
       .summary = "Lists the strongest corners, to a fraction of a pixel",
       .details =
           "It works on 8-bit grey, and finds none within four pixels of an edge. Of equal ones, the first in the "
           "picture is the stronger.",
       .example = "corners max=500 method=fast",
       .parameters = {{.name = "max",
                       .summary = "The most to list",
                       .takes = Takes::integer,
                       .low = 1,
                       .high = most_corners,
                       .preset = "1000"},
                      {.name = "quality",
                       .summary = "The share of the best score that a corner's must exceed",
                       .takes = Takes::number,
                       .low = 0.0001,
                       .high = 0.99,
                       .preset = "0.01"},
                      {.name = "distance",
                       .summary = "The least distance between two corners' pixels",
                       .takes = Takes::integer,
                       .high = max_window,
                       .preset = "10"},
                      {.name = "method",
                       .summary = "The score: over 3x3 pixels as in OpenCV, or FAST's contrast along 9 of 16",
                       .words = {"shi-tomasi", "harris", "fast"},
                       .preset = "shi-tomasi"}},
       .lower = corners,
       .gives = ValueKind::corners},
      {.name = "track",
       .summary = "Follows corners from frame to frame, and finds the picture's shift, turn and zoom",
       .details =
           "It keeps up to the corners' `max`, and starts new tracks at corners that are `distance` from all others.",
       .example = "corners | track",
       .lower = track,
       .takes = ValueKind::corners,
       .gives = ValueKind::tracks},
      {.name = "draw",
       .summary = "Draws blobs as boxes, corners as points, tracks with their trails, or a mask as a tint",
       .details = "The result is 8-bit RGB. A value of another size is scaled to fit. A list and the picture must have "
                  "been cropped, padded and turned alike.",
       .example = "corners | @found; @in | draw @found",
       .parameters = {{.name = "value", .summary = "What to draw", .takes = Takes::reference, .positional = true},
                      {.name = "colour",
                       .summary = "Its colour",
                       .words = {colour_names.begin(), colour_names.end()},
                       .otherwise = "red for a mask, and green for a list"}},
       .lower = draw,
       .reads_lists = true},
  };
}

}  // namespace framelane::ops

#include "ops/lists.hpp"

#include "ops/filter.hpp"

namespace framelane::ops {
namespace {

using graph::Stencil;

constexpr std::array<std::array<int, 3>, colour_names.size()> colours{
    {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 0}, {0, 255, 255}, {255, 0, 255}, {255, 255, 255}, {0, 0, 0}}};
constexpr std::size_t red = 0;
constexpr std::size_t green = 1;

analysis::Items items_of(const List& list) {
  using enum analysis::Items;
  return list.kind == ValueKind::blobs ? blobs : list.kind == ValueKind::corners ? corners : tracks;
}

PlaneId marks_of(Builder& builder, const Picture& value, Size size) {
  if (!value.list) return resized(builder, not_black(builder, value), size, Method::nearest).planes.front();
  const List& list = *value.list;
  return builder.make(
      graph::Custom{analysis::mark(items_of(list), list.corners.most, value.size, size).routine, {list.buffer}, {}}, {},
      {size});
}

}  // namespace

Picture drawn_on(Builder& builder, const Picture& picture, const Picture& value, std::optional<std::size_t> colour) {
  const PlaneId marks = marks_of(builder, value, picture.size);
  Picture painted = converted(builder, picture, {picture.alpha ? Format::rgba : Format::rgb24});
  painted.origin.reset();
  const std::array<int, 3>& paint = colours.at(colour.value_or(value.list ? green : red));
  for (std::size_t channel = 0; channel < paint.size(); ++channel) {
    PlaneId& plane = painted.planes[channel];
    plane = builder.make(Stencil::of<kernels::Paint>({paint[channel], value.list ? 128 : 255}), {plane, marks});
  }
  return painted;
}

void deliver_list(Builder& builder, const List& list, int output) {
  const auto part = [&](int plane) { return builder.add_buffer({graph::Buffer::Role::output, {}, output, plane}); };
  builder.write(
      graph::Custom{analysis::deliver(items_of(list), list.near_bytes()).routine, {list.buffer}, {part(1), part(0)}},
      {});
}

}  // namespace framelane::ops

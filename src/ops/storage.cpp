#include "ops/storage.hpp"

#include <algorithm>

#include "ops/arithmetic.hpp"

namespace framelane::ops {
namespace {

using Role = graph::Buffer::Role;

std::vector<graph::BufferId> add_buffers(Builder& builder, const FrameType& type, Role role, int frame) {
  std::vector<graph::BufferId> buffers(plane_count(type.format));
  for (int plane = 0; plane < std::ssize(buffers); ++plane) {
    buffers[plane] = builder.add_buffer({role, plane_shape(type, plane), frame, plane});
  }
  return buffers;
}

PlaneId scaled(Builder& builder, PlaneId plane, double factor, int bits) {
  const Term term{plane, factor};
  return weighted_sum(builder, {&term, 1}, 0, bits);
}

PlaneId every_other_column(Builder& builder, PlaneId plane, bool odd) {
  graph::Plane half = builder.plane(plane);
  half.size.width = (half.size.width + 1) / 2;
  return builder.make(graph::Stencil::of<kernels::HalveWidth>({{{odd ? 0 : 16, odd ? 16 : 0}}}), {plane}, half);
}

/// The planes whose samples take turns along the rows of one memory plane.
Planes interleaving(Builder& builder, const Layout& layout, const Planes& channels, int plane) {
  int period = 1;
  for (const ChannelLayout& place : layout.channels) {
    if (place.plane == plane) period = std::max(period, place.step);
  }
  Planes slots(period);
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const ChannelLayout& place = layout.channels[channel];
    if (place.plane != plane) continue;
    if (place.step == period) {
      slots[place.offset] = channels[channel];
    } else {  // Packed 4:2:2 has two lumas in a period.
      slots[place.offset] = every_other_column(builder, channels[channel], false);
      slots[place.offset + place.step] = every_other_column(builder, channels[channel], true);
    }
  }
  return slots;
}

}  // namespace

Picture load_input(Builder& builder, const FrameType& type) {
  const Layout& layout = layout_of(type.format);
  const std::vector<graph::BufferId> buffers = add_buffers(builder, type, Role::input, 0);
  const auto load = [&](std::size_t channel) {
    const ChannelLayout& place = layout.channels[channel];
    const PlaneId stored = builder.make(graph::Load{buffers[place.plane], place.offset, place.step}, {},
                                        {layout.channel_size(channel, type.size), depth_of(layout.bits)});
    return scaled(builder, stored, 1.0 / (1 << layout.shift), layout.bits);
  };
  Picture picture{.encoding = Encoding::of(type), .size = type.size, .planes = {load(0)}, .preferred = type.format};
  if (layout.channels.size() > 1) picture.planes.insert(picture.planes.end(), {load(1), load(2)});
  if (layout.has_alpha) picture.alpha = load(3);
  return picture;
}

void store_output(Builder& builder, const Picture& picture, int frame) {
  const FrameType type = picture.type();
  const Layout& layout = layout_of(type.format);
  Planes channels = each_plane(picture.planes, [&](PlaneId plane) {
    return scaled(builder, plane, 1 << layout.shift, layout.bits + layout.shift);
  });
  if (picture.alpha) {
    channels.push_back(*picture.alpha);
  } else if (channels.size() < layout.channels.size()) {
    channels.push_back(builder.make(graph::Fill{picture.peak()}, {}, {picture.size, picture.depth()}));
  }
  const std::vector<graph::BufferId> buffers = add_buffers(builder, type, Role::output, frame);
  for (int plane = 0; plane < std::ssize(buffers); ++plane) {
    builder.write(graph::Store{buffers[plane]}, interleaving(builder, layout, channels, plane));
  }
}

}  // namespace framelane::ops

#include "ops/storage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framelane/error.hpp"
#include "ops/arithmetic.hpp"

namespace framelane::ops {
namespace {

using Role = graph::Buffer::Role;

std::vector<graph::BufferId> add_buffers(Builder& builder, const FrameType& type, Role role, int frame,
                                         const Frame& pixels = {}) {
  std::vector<graph::BufferId> buffers(plane_count(type.format));
  for (int plane = 0; plane < std::ssize(buffers); ++plane) {
    buffers[plane] = builder.add_buffer({role, plane_shape(type, plane), frame, plane, pixels});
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

kernels::PackedBits packed_bits(const Layout& layout) {
  const int low = layout.bits - 8;
  if (layout.packing == Packing::stream) return {layout.bits, low, layout.bits, 0, layout.bits};
  if (layout.packing == Packing::gige) return {layout.bits, 0, 16, 8, low};
  return {layout.bits, 0, 8, 64 / low, low};
}

graph::Plane packed_rows(const FrameType& type) {
  return {{static_cast<int>(plane_shape(type, 0).row_bytes), type.size.height}};
}

Picture loaded(Builder& builder, const FrameType& type, const std::vector<graph::BufferId>& buffers) {
  const Layout& layout = layout_of(type.format);
  const auto load = [&](std::size_t channel) {
    if (layout.packing != Packing::none) {
      const PlaneId bytes = builder.make(graph::Load{buffers.front()}, {}, packed_rows(type));
      return builder.fetch(graph::Unpack{packed_bits(layout)}, bytes, {type.size, Depth::word});
    }
    const ChannelLayout& place = layout.channels[channel];
    graph::Plane plane{layout.channel_size(channel, type.size), depth_of(layout.bits)};
    plane.size.width *= layout.sample_bytes() / bytes_of(plane.depth);
    const PlaneId stored = builder.make(graph::Load{buffers[place.plane], place.offset, place.step}, {}, plane);
    return layout.shift == 0 ? stored : scaled(builder, stored, 1.0 / (1 << layout.shift), layout.bits);
  };
  Picture picture{.encoding = Encoding::of(type), .size = type.size, .planes = {load(0)}, .preferred = type.format};
  if (layout.channels.size() > 1) picture.planes.insert(picture.planes.end(), {load(1), load(2)});
  if (layout.has_alpha) picture.alpha = load(3);
  picture.packable = picture.planes.front();
  return picture;
}

/// A plane that was unpacked from the same bytes, and that nothing has changed, needs no packing.
PlaneId packed(Builder& builder, PlaneId plane, const FrameType& type) {
  const kernels::PackedBits packing = packed_bits(layout_of(type.format));
  const auto* unpack = builder.maker(plane).fetches<graph::Unpack>();
  if (unpack != nullptr && unpack->packing == packing) return builder.maker(plane).inputs.front();
  return builder.fetch(graph::Pack{packing}, plane, packed_rows(type));
}

void store(Builder& builder, const Picture& picture, const std::vector<graph::BufferId>& buffers) {
  const FrameType type = picture.type();
  const Layout& layout = layout_of(type.format);
  if (layout.packing != Packing::none) {
    return builder.write(graph::Store{buffers.front()}, {packed(builder, picture.planes.front(), type)});
  }
  Planes channels = each_plane(picture.planes, [&](PlaneId plane) {
    return layout.shift == 0 ? plane : scaled(builder, plane, 1 << layout.shift, layout.bits + layout.shift);
  });
  if (picture.alpha) {
    channels.push_back(*picture.alpha);
  } else if (channels.size() < layout.channels.size()) {
    channels.push_back(builder.make(graph::Fill{picture.peak()}, {}, {picture.size, picture.depth()}));
  }
  for (int plane = 0; plane < std::ssize(buffers); ++plane) {
    builder.write(graph::Store{buffers[plane]}, interleaving(builder, layout, channels, plane));
  }
}

}  // namespace

Picture load_input(Builder& builder, const FrameType& type) {
  if (layout_of(type.format).numbers != Numbers::counts) {
    throw UsageError(fmt::format("{} is only a result, and cannot be an input", name(type.format)));
  }
  return loaded(builder, type, add_buffers(builder, type, Role::input, 0));
}

Picture load_still(Builder& builder, const Frame& still) {
  return loaded(builder, still.type(), add_buffers(builder, still.type(), Role::still, 0, still));
}

void store_output(Builder& builder, const Picture& picture, int frame) {
  store(builder, picture, add_buffers(builder, picture.type(), Role::output, frame));
}

Picture lend(Builder& builder, const Picture& picture, const std::string& callback) {
  const FrameType type = picture.type();
  const std::vector<graph::BufferId> buffers = add_buffers(builder, type, Role::scratch, 0);
  store(builder, picture, buffers);
  builder.write(graph::Call{callback, type, buffers}, {});
  return loaded(builder, type, buffers);
}

}  // namespace framelane::ops

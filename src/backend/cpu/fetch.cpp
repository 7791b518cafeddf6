// The nodes of the fetches that move pixels.

#include "backend/cpu/fetch.hpp"

#include <algorithm>

namespace framelane::cpu {
namespace {

using Byte = std::uint8_t;
using graph::Depth;

/// `choose.operator()<T, Channels>()` for the samples and channels of these pixels.
template <class Choose>
auto for_pixels(const Fetched& pixels, Choose choose) {
  const auto for_channels = [&]<class T>(T /*sample*/) {
    return std::array{choose.template operator()<T, 1>(), choose.template operator()<T, 2>(),
                      choose.template operator()<T, 3>(), choose.template operator()<T, 4>()}
        .at(pixels.channels - 1);
  };
  return pixels.from.depth == Depth::byte ? for_channels(Byte{}) : for_channels(std::uint16_t{});
}

Node node_of(const graph::Unpack& unpack, const Fetched& pixels) {
  const kernels::PackedBits& packing = unpack.packing;
  Unpacking table{packing.bits};
  for (int x = 0; x < Unpacking::block_pixels; ++x) {
    // Each part is fetched as the two bytes that end with its last bit, and multiplied up to the top of them.
    const auto describe = [x](Unpacking::Part& part, int end) {
      const int last = (end - 1) / 8;
      part.bytes.at(2 * x) = std::max(last - 1, 0);
      part.bytes.at(2 * x + 1) = last;
      part.factors.at(x) = 1 << (8 * (last + 1) - end);
    };
    describe(table.high, packing.high_at(x) + 8);
    describe(table.low, packing.low_at(x) + packing.low_bits());
  }
  return node_reading(pixels.buffer, [=, function = row_functions().unpack](PlaneView in, int y, Byte* out) {
    function(table, in.data + y * in.stride, pixels.from.size.width, out, pixels.to.size.width);
  });
}

Node node_of(const graph::Pack& pack, const Fetched& pixels) {
  return node_reading(pixels.buffer, [pixels, packing = pack.packing](PlaneView in, int y, Byte* out) {
    const auto pixel = [row = in.data + y * in.stride](int x) { return sample_at<std::uint16_t>(row, x); };
    for (int group = 0; group * packing.group_bytes() < pixels.to.size.width; ++group) {
      const std::uint64_t bits = packing.packed(group, pixels.from.size.width, pixel);
      for (int i = 0; i < packing.group_bytes(); ++i) *out++ = static_cast<Byte>(bits >> 8 * i);
    }
  });
}

Node node_of(const graph::Pad& pad, const Fetched& pixels) {
  std::vector<Byte> blank(row_bytes(pixels.to) * pixels.channels);
  const auto put = pixels.to.depth == Depth::byte ? put_sample<Byte> : put_sample<std::uint16_t>;
  for (int i = 0; i < pixels.to.size.width * pixels.channels; ++i)
    put(blank.data(), i, pixels.fill[i % pixels.channels]);
  const std::size_t left = static_cast<std::size_t>(pad.x) * pixels.bytes();
  const std::size_t inner = row_bytes(pixels.from) * pixels.channels;
  return node_reading(pixels.buffer, [=](PlaneView in, int y, Byte* out) {
    if (y < pad.y || y >= pad.y + pixels.from.size.height) {
      std::memcpy(out, blank.data(), blank.size());
    } else {
      std::memcpy(out, blank.data(), left);
      std::memcpy(out + left, in.data + (y - pad.y) * in.stride, inner);
      std::memcpy(out + left + inner, blank.data(), blank.size() - left - inner);
    }
  });
}

template <class T, int Channels>
void remap_row(PlaneView in, Size size, const kernels::MapEntry* entries, Byte* out, int width) {
  const std::ptrdiff_t right = size.width > 1 ? Channels : 0;
  const std::ptrdiff_t down = size.height > 1 ? in.stride : 0;
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const kernels::MapEntry entry = entries[x];
    const Byte* top = in.data + entry.y * in.stride + entry.x * Channels * sizeof(T);
#pragma GCC unroll 4
    for (int c = 0; c < Channels; ++c) {
      put_sample<T>(out, x * Channels + c,
                    entry.blend(sample_at<T>(top, c), sample_at<T>(top, c + right), sample_at<T>(top + down, c),
                                sample_at<T>(top + down, c + right)));
    }
  }
}

Node node_of(const graph::Remap& remap, const Fetched& pixels) {
  const bool in_vectors = pixels.from.depth == Depth::byte && pixels.channels >= 3 && pixels.from.size.width > 1;
  const RemapRow function = in_vectors
                                ? row_functions().remap(pixels.channels)
                                : for_pixels(pixels, []<class T, int Channels>() { return remap_row<T, Channels>; });
  return node_reading(pixels.buffer, [=](PlaneView in, int y, Byte* out) {
    const int width = pixels.to.size.width;
    function(in, pixels.from.size, remap.map->data() + static_cast<std::size_t>(y) * width, out, width);
  });
}

}  // namespace

Node fetch_node(const graph::Fetch& fetch, const Fetched& pixels) {
  return std::visit([&](const auto& how) { return node_of(how, pixels); }, fetch.how);
}

}  // namespace framelane::cpu

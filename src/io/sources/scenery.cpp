#include "io/sources/scenery.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace framelane::io::scenery {
namespace {

struct Rgb {
  float r, g, b;

  Rgb operator*(float gain) const { return {r * gain, g * gain, b * gain}; }
};

float mix(float a, float b, float t) { return a + (b - a) * t; }
Rgb mix(Rgb a, Rgb b, float t) { return {mix(a.r, b.r, t), mix(a.g, b.g, t), mix(a.b, b.b, t)}; }
float saturate(float t) { return std::clamp(t, 0.F, 1.F); }
float smooth(float t) { return t * t * (3 - 2 * t); }

void store(Rgb colour, std::uint8_t* pixel) {
  for (const float value : {colour.r, colour.g, colour.b}) *pixel++ = static_cast<std::uint8_t>(std::min(value, 255.F));
}

/// From 0 to 1.
float hash(std::uint32_t x, std::uint32_t y) {
  std::uint32_t h = x * 0x9E3779B1U + y * 0x85EBCA77U;
  h = (h ^ h >> 15) * 0x2C1B3C6DU;
  h = (h ^ h >> 12) * 0x297A2D39U;
  return static_cast<float>(h >> 8) / (1 << 24);
}

/// Smooth noise from 0 to 1, with `cells` bumps as x goes from 0 to 1, where it repeats. Neither is negative.
float noise(float x, float y, int cells) {
  x *= static_cast<float>(cells);
  const auto left = static_cast<int>(x);
  const auto top = static_cast<int>(y);
  const auto along = [&](int row) {
    return mix(hash(left % cells, row), hash((left + 1) % cells, row), smooth(x - static_cast<float>(left)));
  };
  return mix(along(top), along(top + 1), smooth(y - static_cast<float>(top)));
}

/// Noise with finer noise on top.
float rough(float x, float y, int cells, int octaves) {
  float sum = 0;
  float weight = 1;
  for (int octave = 0; octave < octaves; ++octave, y *= 2, cells *= 2) sum += (weight /= 2) * noise(x, y, cells);
  return sum / (1 - weight);
}

// Below, x and y are fractions of the scene's width and height.

Rgb sky(float x, float y) {
  const float low = saturate(y / 0.55F);
  const Rgb clear = mix(mix({28, 76, 168}, {116, 170, 226}, low), {255, 208, 150}, low * low * low);
  const float cloud = smooth(saturate((rough(x, y * 14 + 3, 5, 5) - 0.5F) * 3.5F));
  return mix(clear, mix({250, 250, 255}, {255, 190, 170}, low), 0.85F * cloud);
}

struct Ridge {
  float level;
  float height;
  int cells;
  Rgb colour;
};

constexpr std::array<Ridge, 4> ridges{{{0.62F, 0.34F, 7, {112, 112, 168}},
                                       {0.68F, 0.24F, 5, {62, 88, 134}},
                                       {0.73F, 0.16F, 4, {30, 82, 78}},
                                       {0.78F, 0.08F, 3, {84, 142, 48}}}};

Rgb mountain(const Ridge& ridge, float x, float y, float depth) {
  const Rgb rock = ridge.colour * (0.7F + 0.6F * rough(x + 0.3F * y, y * 50, 90, 3));
  return mix(rock, {206, 196, 204}, 0.55F * saturate(depth / ridge.height));
}

/// Beds of flowers, which widen as they come nearer.
Rgb fields(float x, float y, float depth) {
  static constexpr std::array<Rgb, 5> flowers{
      {{250, 206, 40}, {220, 44, 52}, {150, 84, 196}, {250, 132, 36}, {240, 124, 172}}};
  const float beds = 20 * std::sqrt(depth) + 0.9F * noise(x, 0, 4);
  const auto bed = static_cast<int>(beds);
  const float bloom = noise(x, y * 170, 300);
  const float inside = saturate(3 - 6 * std::abs(beds - static_cast<float>(bed) - 0.5F));
  const Rgb leaves = ridges.back().colour * (0.55F + 0.7F * bloom);
  return mix(leaves, flowers.at(bed % flowers.size()) * (0.7F + 0.35F * bloom), saturate(4 * (bloom + inside - 1.1F)));
}

/// `crests` are the ridges' tops in this column, and `pixel` the height of one pixel.
Rgb landscape_at(float x, float y, const std::array<float, ridges.size()>& crests, float pixel) {
  Rgb colour{};
  float hidden = 0;
  const auto add_behind = [&](Rgb layer, float cover) {
    const float share = (1 - hidden) * cover;
    hidden += share;
    colour = mix(colour, layer, share / hidden);
  };
  for (std::size_t i = ridges.size(); i-- > 0 && hidden < 1;) {
    const float depth = y - crests[i];
    if (depth <= 0) continue;
    add_behind(i + 1 == ridges.size() ? fields(x, y, depth) : mountain(ridges[i], x, y, depth),
               saturate(depth / pixel));
  }
  if (hidden < 1) add_behind(sky(x, y), 1);
  return colour;
}

}  // namespace

Frame landscape(Size size) {
  const float across = 1 / static_cast<float>(size.width);
  const float down = 1 / static_cast<float>(size.height);
  std::vector<std::array<float, ridges.size()>> crests(size.width);
  for (int x = 0; x < size.width; ++x) {
    for (std::size_t i = 0; i < ridges.size(); ++i) {
      const int octaves = i + 1 == ridges.size() ? 2 : 7;
      const float height =
          rough(static_cast<float>(x) * across, static_cast<float>(11 * i + 5), ridges[i].cells, octaves);
      crests[x][i] = ridges[i].level - ridges[i].height * height;
    }
  }
  Frame frame({Format::rgb24, size});
  for (int y = 0; y < size.height; ++y) {
    std::uint8_t* pixel = frame.view().planes[0].data + y * frame.view().planes[0].stride;
    for (int x = 0; x < size.width; ++x, pixel += 3) {
      store(landscape_at(static_cast<float>(x) * across, static_cast<float>(y) * down, crests[x], down), pixel);
    }
  }
  return frame;
}

Frame balloon(int which, Size scene) {
  static constexpr std::array<std::array<Rgb, 2>, balloon_count> liveries{{{{{40, 170, 90}, {250, 245, 230}}},
                                                                           {{{150, 60, 190}, {255, 170, 200}}},
                                                                           {{{255, 130, 20}, {40, 40, 70}}},
                                                                           {{{20, 110, 230}, {250, 245, 230}}},
                                                                           {{{230, 36, 40}, {255, 210, 40}}}}};
  const int width = std::max(1, std::min(scene.width, scene.height) * (7 + 3 * which) / 100);
  Frame frame({Format::rgba, {width, width * 7 / 5}});
  const float radius = static_cast<float>(width) / 2;
  for (int row = 0; row < frame.type().size.height; ++row) {
    // In radii from the centre of the envelope, which is a sphere that runs into a cone. The basket hangs below.
    const float y = (static_cast<float>(row) + 0.5F) / radius - 1;
    const float envelope = y < 0.6F ? std::sqrt(std::max(1e-6F, 1 - y * y)) : 0.8F - 0.85F * (y - 0.6F);
    std::uint8_t* pixel = frame.view().planes[0].data + row * frame.view().planes[0].stride;
    for (int column = 0; column < width; ++column, pixel += 4) {
      const float x = (static_cast<float>(column) + 0.5F) / radius - 1;
      Rgb colour{104, 66, 36};
      float margin = y < 1.55F ? 0.015F - std::abs(std::abs(x) - 0.12F) : 0.14F - std::abs(x);
      if (y < 1.35F) {
        const float side = std::clamp(x / envelope, -1.F, 1.F);
        const float gore = saturate(0.5F + radius / 12 * std::cos(10 * std::asin(side)));
        colour = mix(liveries.at(which)[1], liveries.at(which)[0], gore) *
                 (0.62F + 0.3F * std::sqrt(1 - side * side) - 0.2F * side - 0.1F * y);
        margin = y < 0.6F ? 1 - std::hypot(x, y) : envelope - std::abs(x);
      }
      store(colour, pixel);
      pixel[3] = static_cast<std::uint8_t>(255 * saturate(margin * radius + 0.5F));
    }
  }
  return frame;
}

}  // namespace framelane::io::scenery

#include "ops/tone_mapping.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/arithmetic.hpp"

namespace framelane::ops {
namespace {

constexpr double master_nits = 1000;
constexpr double white_nits = 203;
constexpr double display_gamma = 2.4;
/// HLG's system gamma on a display of `master_nits`.
constexpr double hlg_gamma = 1.2;

constexpr std::array<double, 3> bt2020_luminance{0.2627, 0.6780, 0.0593};
constexpr std::array<std::array<double, 3>, 3> bt2020_to_bt709{
    {{1.660491, -0.587641, -0.072850}, {-0.124551, 1.132900, -0.008349}, {-0.018151, -0.100579, 1.118730}}};

namespace pq {

constexpr double top_nits = 10'000;
constexpr double m1 = 2610.0 / 16384;
constexpr double m2 = 2523.0 / 32;
constexpr double c1 = 3424.0 / 4096;
constexpr double c2 = 2413.0 / 128;
constexpr double c3 = 2392.0 / 128;

double nits(double signal) {
  const double root = std::pow(signal, 1 / m2);
  return top_nits * std::pow(std::max(root - c1, 0.0) / (c2 - c3 * root), 1 / m1);
}

double signal(double nits) {
  const double power = std::pow(nits / top_nits, m1);
  return std::pow((c1 + c2 * power) / (1 + c3 * power), m2);
}

}  // namespace pq

/// The scene's light, from 0 to 1.
double hlg_light(double signal) {
  constexpr double a = 0.17883277;
  constexpr double b = 0.28466892;
  constexpr double c = 0.55991073;
  return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - c) / a) + b) / 12;
}

/// BT.2390's curve: unchanged up to a knee, and from there a Hermite spline that levels out at white.
double rolled_off(double nits) {
  static const double master = pq::signal(master_nits);
  static const double white = pq::signal(white_nits);
  const double knee = 1.5 * white - 0.5 * master;
  const double signal = std::min(pq::signal(nits), master);
  if (signal <= knee) return nits;
  const double t = (signal - knee) / (master - knee);
  return pq::nits(knee + t * (1 - t) * (1 - t) * (master - knee) + t * t * (3 - 2 * t) * (white - knee));
}

// No operator multiplies planes, so light is scaled by subtracting logarithms. A level is a word that spans 24 stops
// and ends at PQ's highest light, and a loss is a number of levels.
constexpr double top_level = 0xffff;
constexpr double levels_a_stop = top_level / 24;

double loss_of(double gain) { return -levels_a_stop * std::log2(gain); }
double level_of(double nits) { return top_level - loss_of(nits / pq::top_nits); }
double nits_at(double level) { return pq::top_nits * std::exp2((level - top_level) / levels_a_stop); }

/// A stencil that gives `curve(x)`, as a word, for x from 0 to 1 in `bits`.
graph::Stencil table_of(int bits, double (*curve)(double)) {
  return lookup_of(bits, [&](double x) { return std::clamp(curve(x), 0.0, top_level); });
}

/// The tables that no choice affects, made once because that takes milliseconds.
struct Tables {
  graph::Stencil pq_level = table_of(hdr_signal_bits, [](double x) { return level_of(pq::nits(x)); });
  graph::Stencil hlg_level = table_of(hdr_signal_bits, [](double x) { return level_of(master_nits * hlg_light(x)); });
  graph::Stencil hlg_linear = table_of(hdr_signal_bits, [](double x) { return top_level * hlg_light(x); });
  graph::Stencil hlg_loss = table_of(16, [](double luminance) { return loss_of(std::pow(luminance, hlg_gamma - 1)); });
  graph::Stencil roll_off_loss = table_of(16, [](double x) {
    const double nits = nits_at(x * top_level);
    return loss_of(rolled_off(nits) / nits);
  });
  graph::Stencil linear = table_of(16, [](double x) { return top_level * nits_at(x * top_level) / white_nits; });
};

PlaneId mixed(Builder& builder, const Planes& planes, const std::array<double, 3>& weights) {
  const std::array<Term, 3> terms{{{planes[0], weights[0]}, {planes[1], weights[1]}, {planes[2], weights[2]}}};
  return weighted_sum(builder, terms, 0, 16);
}

Planes looked_up(Builder& builder, const graph::Stencil& table, const Planes& planes) {
  return each_plane(planes, [&](PlaneId plane) { return builder.make(table, {plane}); });
}

Planes dimmed(Builder& builder, const Planes& levels, PlaneId loss) {
  return each_plane(levels, [&](PlaneId level) { return mixed(builder, {level, loss, loss}, {1, -1, 0}); });
}

/// The light that an HDR display would give. HLG's depends on the whole pixel's luminance.
Planes displayed(Builder& builder, const Tables& tables, const Planes& signal, Transfer transfer) {
  if (transfer == Transfer::pq) return looked_up(builder, tables.pq_level, signal);
  const PlaneId luminance = mixed(builder, looked_up(builder, tables.hlg_linear, signal), bt2020_luminance);
  const PlaneId loss = builder.make(tables.hlg_loss, {luminance});
  return dimmed(builder, looked_up(builder, tables.hlg_level, signal), loss);
}

}  // namespace

Planes tone_mapped(Builder& builder, const Planes& signal, Transfer transfer, int bits) {
  static const Tables tables;
  const Planes levels = displayed(builder, tables, signal, transfer);
  const auto maximum = graph::Stencil::of<kernels::Maximum>();
  const PlaneId brightest = builder.make(maximum, {builder.make(maximum, {levels[0], levels[1]}), levels[2]});
  const PlaneId loss = builder.make(tables.roll_off_loss, {brightest});
  const Planes light = looked_up(builder, tables.linear, dimmed(builder, levels, loss));

  const graph::Stencil encode = lookup_of(16, [&](double x) { return peak_of(bits) * std::pow(x, 1 / display_gamma); });
  const graph::Plane output{builder.plane(brightest).size, depth_of(bits)};
  Planes result;
  for (const auto& row : bt2020_to_bt709) result.push_back(builder.make(encode, {mixed(builder, light, row)}, output));
  return result;
}

}  // namespace framelane::ops

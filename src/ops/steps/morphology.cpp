#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ops/filter.hpp"

namespace framelane::ops {
namespace {

using graph::Axis;
using graph::Extreme;

enum class Shape : std::uint8_t { rect, cross, ellipse };

/// How far a rectangle reaches from its anchor.
struct Rectangle {
  int left = 0;
  int right = 0;
  int up = 0;
  int down = 0;
};

/// The union of rectangles, each narrower and no shorter than the one before.
using Element = std::vector<Rectangle>;

/// With the pixels and the anchor of OpenCV's getStructuringElement.
Element element_of(Shape shape, Size window) {
  const Rectangle box{window.width / 2, (window.width - 1) / 2, window.height / 2, (window.height - 1) / 2};
  const auto half_width = [&](int row) {
    if (shape == Shape::rect) return box.left;
    if (shape == Shape::cross) return row == 0 ? box.left : 0;
    const double scale = box.up == 0 ? 0 : 1.0 / (box.up * box.up);
    return static_cast<int>(std::lrint(box.left * std::sqrt((box.up * box.up - row * row) * scale)));
  };
  Element element;
  for (int row = 0; row <= box.up; ++row) {
    const int reach = half_width(row);
    if (!element.empty() && element.back().left == reach) element.pop_back();
    element.push_back({reach, std::min(reach, box.right), row, std::min(row, box.down)});
  }
  return element;
}

/// Horner's scheme: what has been gathered is widened by the difference to the next rectangle, so the reaches
/// across add up to the element's only once.
PlaneId extreme_over(Builder& builder, PlaneId source, const Element& element, Extreme extreme) {
  const auto fold = [&](PlaneId plane, Axis axis, int before, int after) {
    return before + after == 0 ? plane : builder.make(graph::Fold{extreme, axis, before, after}, {plane});
  };
  const graph::Stencil join =
      extreme == Extreme::minimum ? graph::Stencil::of<kernels::Minimum>() : graph::Stencil::of<kernels::Maximum>();

  PlaneId gathered = fold(source, Axis::down, element.front().up, element.front().down);
  for (std::size_t i = 1; i < element.size(); ++i) {
    const Rectangle& wider = element[i - 1];
    const Rectangle& taller = element[i];
    gathered = fold(gathered, Axis::across, wider.left - taller.left, wider.right - taller.right);
    gathered = builder.make(join, {gathered, fold(source, Axis::down, taller.up, taller.down)});
  }
  return fold(gathered, Axis::across, element.back().left, element.back().right);
}

template <Extreme... Extremes>
Picture morphology(const Call& call) {
  const auto shape = call.arguments.choice<Shape>("shape", {Shape::rect, Shape::cross, Shape::ellipse});
  Element element = element_of(shape.value(), call.arguments.get<Size>("size"));
  int times = call.arguments.get<int>("times");
  if (element.size() == 1) {
    Rectangle& only = element.front();
    only = {only.left * times, only.right * times, only.up * times, only.down * times};
    times = 1;
  }
  return filtered(call, [&](PlaneId plane) {
    for (const Extreme extreme : {Extremes...}) {
      for (int turn = 0; turn < times; ++turn) plane = extreme_over(call.builder, plane, element, extreme);
    }
    return plane;
  });
}

void check_span(const Arguments& arguments) {
  const Size window = arguments.get<Size>("size");
  const int times = arguments.get<int>("times");
  const int span = (std::max(window.width, window.height) - 1) * times + 1;
  if (span > max_window) {
    throw ArgumentError("times", fmt::format("{} times this window spans {} pixels, which is past the limit of {}",
                                             times, span, max_window));
  }
}

Descriptor describe(std::string_view name, std::string_view summary, std::string_view example,
                    Picture (*lower)(const Call&)) {
  return {.name = name,
          .summary = summary,
          .details = "Exact, with `times` as OpenCV's iterations.",
          .example = example,
          .parameters = {{.name = "size", .summary = "The window's size", .takes = Takes::window, .positional = true},
                         {.name = "shape",
                          .summary = "The pixels of the window that count",
                          .words = {"rect", "cross", "ellipse"},
                          .preset = "rect"},
                         {.name = "times",
                          .summary = "How often each erosion or dilation is repeated",
                          .takes = Takes::integer,
                          .low = 1,
                          .high = max_window - 1,
                          .preset = "1"}},
          .check = check_span,
          .lower = lower};
}

}  // namespace

std::vector<Descriptor> morphology_steps() {
  using enum Extreme;
  return {
      describe("erode", "The minimum of a window, which shrinks what is bright", "erode 5", morphology<minimum>),
      describe("dilate", "The maximum of a window, which grows what is bright", "dilate 15 shape=ellipse",
               morphology<maximum>),
      describe("open", "Erodes and then dilates, which removes bright specks", "open 3 times=2",
               morphology<minimum, maximum>),
      describe("close", "Dilates and then erodes, which fills dark gaps", "close 9x3", morphology<maximum, minimum>),
  };
}

}  // namespace framelane::ops

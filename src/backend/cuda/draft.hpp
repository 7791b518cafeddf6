#pragma once

#include <fmt/format.h>

#include <map>
#include <string>

#include "backend/cuda/arguments.hpp"
#include "backend/cuda/schedule.hpp"

namespace framelane::cuda {

/// Lines of code, in which an expression is defined once.
class Scope {
 public:
  Scope(char prefix, std::size_t indent) : prefix_(prefix), indent_(indent) {}

  /// Returns the name of the expression's value.
  template <class... Args>
  std::string define(fmt::format_string<Args...> format, Args&&... args) {
    const auto [entry, is_new] = names_.try_emplace(fmt::format(format, std::forward<Args>(args)...));
    if (is_new) {
      entry->second = fmt::format("{}{}", prefix_, names_.size());
      add("const auto {} = {};", entry->second, entry->first);
    }
    return entry->second;
  }

  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format("{:{}}{}\n", "", indent_, fmt::format(format, std::forward<Args>(args)...));
  }

  /// Moves the lines of an inner scope to the end of this one, and forgets its names.
  void close(Scope& inner) {
    text_ += inner.text_;
    inner = Scope(inner.prefix_, inner.indent_);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  char prefix_;
  std::size_t indent_;
  std::map<std::string, std::string> names_;
  std::string text_;
};

/// A kernel while it is being written.
struct Draft {
  const graph::Plan& plan;
  const graph::Pass& pass;
  Schedule schedule;
  Arguments arguments{};
  /// What all phases use.
  Scope kernel{'k', 2};
  /// The phase at hand. A load may not pass a store, so all of them go first and are in flight together.
  Scope loads{'m', 4};
  Scope body{'v', 4};

  [[nodiscard]] Scale scale(graph::PlaneId plane) const { return schedule.values.at(plane).scale; }
  [[nodiscard]] int top(graph::PlaneId plane) const { return top_of(plan.planes[plane].depth); }

  std::string extent(graph::PlaneId plane) {
    const Size size = plan.planes[plane].size;
    const std::string key = fmt::format("{}x{}", size.width, size.height);
    return arguments.constant("Extent", key, kernels::Extent{size.width, size.height});
  }

  /// The call that turns a Strip into a Place in this plane.
  std::string in_plane(graph::PlaneId plane) {
    return fmt::format("in<{}, {}>({})", scale(plane).x, scale(plane).y, extent(plane));
  }

  std::string place(graph::PlaneId plane) { return loads.define("strip.{}", in_plane(plane)); }

  std::string shared_words(const std::string& key, int offset) {
    return fmt::format("shared_words({})", arguments.constant("int", key, offset));
  }
};

inline std::string_view border_name(Edge edge) {
  return edge == Edge::mirror ? "Border::mirror" : edge == Edge::repeat ? "Border::repeat" : "Border::none";
}

}  // namespace framelane::cuda

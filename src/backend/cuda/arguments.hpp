#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framelane/frame.hpp"
#include "graph/graph.hpp"

namespace framelane::cuda {

/// A kernel's one parameter: a struct that is declared as the kernel is written, and filled in for each frame.
/// Each function that adds a field returns the expression that reads it. Equal fields are added once.
class Arguments {
 public:
  /// `key` tells fields of one type apart. It is not their value, so that the text does not change with the values.
  template <class Value>
  std::string constant(std::string_view type, const std::string& key, const Value& value) {
    return add(type, key, graph::param_bytes(value));
  }

  std::string source(graph::BufferId buffer, PlaneShape shape);
  std::string destination(graph::BufferId buffer, PlaneShape shape);
  /// A pointer to the start of a buffer.
  std::string address(std::string_view type, graph::BufferId buffer);
  std::string params(const std::string& key, const graph::Stencil& stencil, const int* table);

  [[nodiscard]] const std::string& declarations() const { return declarations_; }

  /// The struct for one frame.
  [[nodiscard]] std::span<std::byte> bind(std::span<const PlaneView> buffers, bool first_frame);

 private:
  struct Binding {
    enum class Kind : std::uint8_t { source, destination, address };

    Kind kind;
    graph::BufferId buffer;
    PlaneShape shape;
  };

  struct Changing {
    graph::ParamBytes first;
    graph::ParamBytes later;
  };

  std::string add(std::string_view type, const std::string& key, const graph::ParamBytes& bytes);
  std::string add_bound(std::string_view type, std::size_t size, const Binding& binding);

  std::string declarations_;
  std::vector<std::byte> bytes_;
  std::map<std::string, std::string> expressions_;
  /// By offset.
  std::map<std::size_t, Binding> bindings_;
  std::map<std::size_t, Changing> changing_;
};

}  // namespace framelane::cuda

#pragma once

#include <nvrtc.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/kernel_headers.hpp"
#include "backend/cuda/shared_library.hpp"

namespace framelane::cuda {

/// One version of NVIDIA's run-time compiler. A process may hold 12 and 13 at once.
class Nvrtc {
 public:
  /// The newest one that suits the target, loaded on first use. Throws an Error that says how to get one.
  static const Nvrtc& get(Target target);

  explicit Nvrtc(const std::filesystem::path& file);

  /// Major and minor.
  [[nodiscard]] std::pair<int, int> version() const { return version_; }
  /// What asks for the architecture's machine code, or else for the nearest PTX that its driver can translate.
  [[nodiscard]] std::string architecture_option(int architecture) const;
  /// A CUBIN or PTX, as the options ask. Throws an Error with the compiler's messages.
  [[nodiscard]] std::string compile(const std::string& source, std::span<const KernelHeader> headers,
                                    std::span<const std::string> options) const;

 private:
  using SizeQuery = nvrtcResult (*)(nvrtcProgram, std::size_t*);
  using TextQuery = nvrtcResult (*)(nvrtcProgram, char*);

  void check(nvrtcResult status) const;
  [[nodiscard]] std::pair<int, int> ask_version() const;
  [[nodiscard]] std::vector<int> ask_architectures() const;
  [[nodiscard]] std::string output(nvrtcProgram program, SizeQuery size_of, TextQuery text_of) const;

  SharedLibrary library_;
  std::pair<int, int> version_;
  SharedLibrary builtins_;
  /// In rising order.
  std::vector<int> architectures_;
};

}  // namespace framelane::cuda

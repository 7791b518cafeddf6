#pragma once

#include <filesystem>
#include <memory>

namespace framelane::cuda {

/// A function's address, which converts to the pointer that it initialises.
struct Symbol {
  void* address = nullptr;

  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }
};

/// A library that is loaded at run time. Failures are Errors in the loader's own words.
class SharedLibrary {
 public:
  /// A bare file name is looked for on the loader's path.
  explicit SharedLibrary(const std::filesystem::path& file);

  [[nodiscard]] Symbol symbol(const char* name) const;
  /// Where the library was found.
  [[nodiscard]] std::filesystem::path folder() const;

 private:
  std::shared_ptr<void> handle_;
};

}  // namespace framelane::cuda

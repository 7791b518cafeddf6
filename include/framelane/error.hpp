#pragma once

#include <stdexcept>

#include "framelane/api.hpp"

namespace framelane {

/// Everything that framelane throws. The message is written for the person running the program.
class FRAMELANE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request itself is wrong (a pipeline, an option, a view), so running it again cannot help.
class FRAMELANE_API UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace framelane

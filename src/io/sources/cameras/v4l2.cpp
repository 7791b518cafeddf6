#include "io/sources/cameras/cameras.hpp"

namespace framelane::io {

std::unique_ptr<Source> open_v4l2(const Input& input, Context&) { throw Error("cannot open " + input.path); }

}  // namespace framelane::io

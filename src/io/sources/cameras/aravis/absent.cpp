#include "io/sources/cameras/cameras.hpp"

namespace framelane::io {

namespace {

[[noreturn]] void refuse() {
  throw Error(
      "this framelane was built without Aravis, which GigE Vision and USB3 Vision cameras need; install it "
      "(libaravis-dev and libusb-1.0-0-dev) and build with -DFRAMELANE_ARAVIS=ON");
}

}  // namespace

std::unique_ptr<Source> open_aravis(const Input& /*input*/, Context& /*context*/) { refuse(); }
std::vector<FoundCamera> find_aravis() { refuse(); }

}  // namespace framelane::io

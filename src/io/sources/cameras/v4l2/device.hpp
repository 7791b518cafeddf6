#pragma once

#include <linux/videodev2.h>

#include <string>
#include <string_view>

namespace framelane::io::v4l2 {

/// An open device node that captures video, and that no other program was using when it was opened.
class Device {
 public:
  explicit Device(const std::string& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The camera's name for itself.
  [[nodiscard]] const std::string& model() const { return model_; }
  [[nodiscard]] int descriptor() const { return descriptor_.number; }
  [[nodiscard]] v4l2_buf_type buffer_type() const { return buffer_type_; }
  [[nodiscard]] bool is_multi_planar() const { return V4L2_TYPE_IS_MULTIPLANAR(buffer_type_); }
  /// A link to it that does not depend on the order in which cameras were plugged in, or an empty string.
  [[nodiscard]] std::string lasting_path() const;

  /// Makes a request, and returns zero or the error's number.
  [[nodiscard]] int attempt(unsigned long request, void* argument) const;
  /// Makes a request that must succeed. `action` completes "cannot … NAME".
  void require(unsigned long request, void* argument, std::string_view action) const;
  /// Makes a request that may have no answer, as at the end of a list, and returns whether it had one.
  [[nodiscard]] bool ask(unsigned long request, void* argument) const;
  [[noreturn]] void fail(std::string_view action, int error) const;

 private:
  struct Descriptor {
    explicit Descriptor(int opened) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number;
  };

  std::string path_;
  std::string name_;
  std::string model_;
  v4l2_buf_type buffer_type_ = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  Descriptor descriptor_;
};

/// The printable text in one of a driver's arrays, which it may have filled to the end.
[[nodiscard]] std::string text_of(const void* array, std::size_t size);

}  // namespace framelane::io::v4l2

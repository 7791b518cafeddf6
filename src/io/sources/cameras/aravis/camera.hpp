#pragma once

#include <arv.h>

#include <atomic>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "io/sources/cameras/aravis/glib.hpp"

namespace framelane::io::aravis {

/// The ids of the cameras that answer.
[[nodiscard]] std::vector<std::string> discover();

/// A connection that controls one camera. It is for one thread at a time.
class Camera {
 public:
  /// `aravis:` or `aravis:ID`.
  explicit Camera(const std::string& path);

  [[nodiscard]] ArvCamera* get() const { return camera_.get(); }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// `aravis:ID`, also when it was opened as the first camera.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_gige() const { return arv_camera_is_gv_device(get()) != FALSE; }
  /// Whether it has stopped answering, or has forgotten this connection.
  [[nodiscard]] bool is_lost() const { return is_lost_; }

  /// The first of these features that it has, or null. Cameras older than the standard names have their own.
  [[nodiscard]] ArvGcFeatureNode* feature(std::initializer_list<const char*> names) const;

  /// Calls a function of Aravis whose last parameter is for its error, and throws that.
  template <class Function, class... Arguments>
  auto call(Function function, Arguments... arguments) const {
    Failure failure;
    if constexpr (std::is_void_v<decltype(function(arguments..., failure.slot()))>) {
      function(arguments..., failure.slot());
      check(failure);
    } else {
      auto result = function(arguments..., failure.slot());
      check(failure);
      return result;
    }
  }
  void check(const Failure& failure) const;

 private:
  std::string name_;
  std::string path_;
  /// Set on a thread of the camera's, so it must outlive that.
  std::atomic<bool> is_lost_ = false;
  Object<ArvCamera> camera_;
};

}  // namespace framelane::io::aravis

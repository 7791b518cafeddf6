#pragma once

#include <glib-object.h>

#include <memory>
#include <string>

#include "image/names.hpp"

/// Owners for what GLib allocates.
namespace framelane::io::aravis {

struct Unref {
  void operator()(gpointer object) const { g_object_unref(object); }
};

template <class T>
using Object = std::unique_ptr<T, Unref>;

struct Free {
  void operator()(gpointer memory) const { g_free(memory); }
};

template <class T>
using Array = std::unique_ptr<T[], Free>;

/// Where one call puts its error.
class Failure {
 public:
  Failure() = default;
  Failure(const Failure&) = delete;
  Failure& operator=(const Failure&) = delete;
  ~Failure() { g_clear_error(&error_); }

  [[nodiscard]] GError** slot() { return &error_; }
  [[nodiscard]] explicit operator bool() const { return error_ != nullptr; }
  [[nodiscard]] bool is(GQuark domain, int code) const { return g_error_matches(error_, domain, code) != FALSE; }
  [[nodiscard]] std::string message() const {
    return error_ == nullptr ? "no cause given" : printable(error_->message);
  }

 private:
  GError* error_ = nullptr;
};

/// Printable, and empty for null.
[[nodiscard]] inline std::string text_of(const char* text) { return text == nullptr ? "" : printable(text); }

}  // namespace framelane::io::aravis

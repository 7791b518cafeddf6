#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <mutex>
#include <string_view>

namespace framelane::python {

namespace nb = nanobind;

/// Lets other Python threads run for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() : thread_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  ~WithoutGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      // At exit, Python before 3.14 unwinds a daemon thread from here, which would abort. Later ones park it so.
      while (true) pause();
    }
  }

 private:
  PyThreadState* thread_;
};

/// Whoever holds the mutex needs the GIL to finish, so nobody waits for it with the GIL.
[[nodiscard]] inline std::unique_lock<std::recursive_mutex> take_turn(std::recursive_mutex& mutex) {
  std::unique_lock turn(mutex, std::try_to_lock);
  if (!turn) {
    const WithoutGil released;
    turn.lock();
  }
  return turn;
}

/// Throws the KeyboardInterrupt of a Ctrl-C, or whatever another signal's handler raises.
inline void heed_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// A message may quote a file's name, which need not be UTF-8.
[[nodiscard]] inline nb::str text_of(std::string_view message) {
  PyObject* text = PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

/// What the module uses of Python's side. It is looked up once, on import, and kept for good.
struct Imports {
  nb::handle numpy;
  nb::handle numpy_empty;
  nb::handle frame_class;
  nb::handle make_list;
  nb::handle exchange_name;
};

[[nodiscard]] const Imports& imports();

}  // namespace framelane::python

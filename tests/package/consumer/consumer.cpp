#include <framelane/framelane.hpp>
#include <iostream>

int main() {
  try {
    framelane::run({.input = {"test:", framelane::Format::bayer_rggb8, framelane::Size{1920, 1080}},
                    .pipeline = "debayer | resize 3840x2160",
                    .outputs = {{"take.mp4"}},
                    .selection = {.frames = 3}});
  } catch (const framelane::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
